#pragma once

#include "cudart/program_image.h"
#include "runtime/buffer.h"
#include "runtime/kernel.h"

namespace cupola::cudart {

// As on a GPU, a kernel must ask for more dynamic shared memory than this.
constexpr size_t kDefaultSharedBytes = size_t{48} << 10;

// The modules of a program's CUDA files. Host code names their kernels and variables by the addresses of its
// own stubs and shadows.
class Symbols : Immovable {
 public:
  struct Function {
    std::shared_ptr<Kernel> kernel;
    std::atomic<size_t> max_dynamic_shared_bytes = kDefaultSharedBytes;
  };

  Symbols(const std::shared_ptr<Context>& context, std::shared_ptr<const ProgramImage> image);

  const std::shared_ptr<const ProgramImage>& image() const { return image_; }
  bool has_managed_variables() const { return has_managed_variables_; }

  // A kernel that needs a GPU ends the program, which might not check the launch and go on with wrong data.
  Function& function(const void* stub);
  std::shared_ptr<Buffer> variable(const void* shadow);

 private:
  const std::shared_ptr<const ProgramImage> image_;
  std::vector<std::shared_ptr<Module>> modules_;  // by file
  std::atomic<bool> has_managed_variables_ = false;

  std::mutex mutex_;
  std::map<std::pair<size_t, std::string>, Function> functions_;  // by file and name
  std::map<const void*, Function*> stubs_;
  std::map<const void*, std::shared_ptr<Buffer>> variables_;
};

}  // namespace cupola::cudart
