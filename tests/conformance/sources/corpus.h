// The kernels in corpus/ are written as people write them for nvcc. When a back end cannot run one, the back
// end is at fault. Sizes are no multiple of a block, so that each kernel's edge handling runs.
#pragma once

#include <random>

#include "conformance/fixture.h"

namespace cupola::test {

class Corpus : public OnDevice {
 protected:
  Module load(const std::string& file, const CompileOptions& options = {}) const {
    Module module = Module::compile_file(context, source_file("conformance/sources/corpus/" + file), options);
    EXPECT_EQ(module.log(), "");
    return module;
  }

  template <class T>
  std::vector<T> random(size_t count, T low, T high) {
    using Uniform = std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<T>,
                                       std::uniform_real_distribution<T>>;
    std::vector<T> values(count);
    for (T& value : values) value = Uniform(low, high)(generator_);
    return values;
  }

  static int blocks_for(int count, int per_block) { return (count + per_block - 1) / per_block; }

 private:
  std::mt19937_64 generator_;
};

}  // namespace cupola::test
