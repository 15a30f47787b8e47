#pragma once

#include <map>
#include <memory>

#include "backend/program.h"
#include "base/shared_library.h"

namespace cupola::cudart {

struct BuiltProgram {
  struct File {
    std::shared_ptr<const backend::Binary> object;
    std::shared_ptr<const backend::Binary> module;  // null unless it is a CUDA file
  };
  std::vector<File> files;
  std::shared_ptr<const backend::Binary> linked;  // their objects, in that order, and `forwarding_source`
};

// C++ that defines each call of the runtime API as a jump into the library.
std::string forwarding_source();

// A program's host code, loaded into this process for good.
class ProgramImage : Immovable {
 public:
  struct Symbol {
    std::string name;
    size_t file;
  };

  explicit ProgramImage(BuiltProgram built);

  const BuiltProgram& built() const { return built_; }
  // The function or variable of a CUDA file that starts there, or null.
  const Symbol* symbol_at(const void* address) const;

  // Runs the static constructors, and then `main`.
  int run(int argc, char** argv) const;

 private:
  std::string prepared_image();

  BuiltProgram built_;
  uint64_t initializers_ = 0;  // where their table is, from the load address
  size_t initializer_count_ = 0;
  SharedLibrary library_;
  std::map<backend::Address, Symbol> symbols_;
};

}  // namespace cupola::cudart
