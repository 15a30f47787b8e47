// The variants of a kernel that the tuner's options describe.
#pragma once

#include <cupola/tune.h>

#include "compile/bundle.h"

namespace cupola::tuning {

// One value for each parameter, and so one compile.
struct Variant {
  std::string kernel;
  std::vector<std::pair<std::string, std::string>> macros;

  CompileJob applied_to(CompileJob job) const;
};

struct Candidate {
  size_t variant;
  Choice choice;
};

struct Candidates {
  // Fails on a formula that is wrong, and on too many.
  explicit Candidates(const cupola_tune_options& options);

  std::vector<Variant> variants;
  std::vector<Candidate> all;
};

cupola_launch_config config_for(const Choice& choice, std::span<const int64_t> size);

}  // namespace cupola::tuning
