// The kernels and variables of a cubin, and what to ask the compiler to learn their C++ types.
#pragma once

#include <span>

#include "backend/cuda/nvrtc.h"
#include "backend/program.h"
#include "base/elf.h"

namespace cupola::cuda {

bool is_kernel(const ElfSymbol& symbol);

struct Question {
  backend::Symbol* symbol;
  std::string facts;  // a C++ type, for which the name of cupola_probe<facts> is the answer
};

// Fills in the kernels and variables from the image.
void list_symbols(backend::Binary& binary);
void note_instantiation(backend::Binary& binary, std::string_view linkage_name,
                        const std::string& as_written);
std::vector<Question> questions_about(backend::Binary& binary);

// Compiles `job` again, for its syntax alone. The first of its pre-includes is probe.cuh.
void ask(Nvrtc& nvrtc, NvrtcJob job, std::span<const Question> questions);

}  // namespace cupola::cuda
