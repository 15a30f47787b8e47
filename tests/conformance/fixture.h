// The conformance suite runs once for each back end, on the device that $CUPOLA_DEVICE names.
#pragma once

#include <cupola/cupola.hpp>

#include "support/support.h"

namespace cupola::test {

class OnDevice : public testing::Test {
 protected:
  void SetUp() override;

  bool on_gpu() const { return context.device().backend == CUPOLA_BACKEND_CUDA; }
  Module compile(const std::string& source, const CompileOptions& options = {}) const {
    return Module::compile(context, source, options);
  }
  // The only kernel of `source`.
  Kernel kernel_of(const std::string& source, const CompileOptions& options = {}) const;

  template <class T>
  Buffer<T> buffer_of(const std::vector<T>& values) const {
    return to_buffer(stream, values);
  }
  template <class T>
  Buffer<T> zeros(size_t count) const {
    return buffer_of(std::vector<T>(count));
  }
  template <class Source>
  auto read(const Source& source) const {
    return download(stream, source);
  }

  Context context{cupola_context{}};
  Stream stream;
};

}  // namespace cupola::test

#define SKIP_UNLESS_GPU() \
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has this"
#define SKIP_UNLESS_HOST() \
  if (on_gpu()) GTEST_SKIP() << "only the host has this"
