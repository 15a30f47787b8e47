#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/cuda/nvrtc_search.h"
#include "base/shared_library.h"

namespace cupola::cuda {

using NvrtcProgram = struct _nvrtcProgram*;

// Cupola's name, NVRTC's, and its parameters. Each returns an int.
#define CUPOLA_NVRTC_ENTRY_POINTS(X)                                                        \
  X(count_architectures, nvrtcGetNumSupportedArchs, (int*))                                 \
  X(list_architectures, nvrtcGetSupportedArchs, (int*))                                     \
  X(create, nvrtcCreateProgram,                                                             \
    (NvrtcProgram*, const char*, const char*, int, const char* const*, const char* const*)) \
  X(destroy, nvrtcDestroyProgram, (NvrtcProgram*))                                          \
  X(add_name, nvrtcAddNameExpression, (NvrtcProgram, const char*))                          \
  X(compile, nvrtcCompileProgram, (NvrtcProgram, int, const char* const*))                  \
  X(lowered_name, nvrtcGetLoweredName, (NvrtcProgram, const char*, const char**))           \
  X(log_size, nvrtcGetProgramLogSize, (NvrtcProgram, size_t*))                              \
  X(log, nvrtcGetProgramLog, (NvrtcProgram, char*))                                         \
  X(intermediate_size, nvrtcGetLTOIRSize, (NvrtcProgram, size_t*))                          \
  X(intermediate, nvrtcGetLTOIR, (NvrtcProgram, char*))                                     \
  X(ptx_size, nvrtcGetPTXSize, (NvrtcProgram, size_t*))                                     \
  X(ptx, nvrtcGetPTX, (NvrtcProgram, char*))                                                \
  X(cubin_size, nvrtcGetCUBINSize, (NvrtcProgram, size_t*))                                 \
  X(cubin, nvrtcGetCUBIN, (NvrtcProgram, char*))

#define CUPOLA_NVRTC_CONSTANTS(X)                       \
  X(kNvrtcSuccess, NVRTC_SUCCESS, 0)                    \
  X(kNvrtcOutOfMemory, NVRTC_ERROR_OUT_OF_MEMORY, 1)    \
  X(kNvrtcInvalidOption, NVRTC_ERROR_INVALID_OPTION, 5) \
  X(kNvrtcCompileError, NVRTC_ERROR_COMPILATION, 6)     \
  X(kNvrtcBuiltinsError, NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, 7)

#define CUPOLA_NVRTC_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_NVRTC_CONSTANTS(CUPOLA_NVRTC_DEFINE_CONSTANT)
#undef CUPOLA_NVRTC_DEFINE_CONSTANT

struct NvrtcJob {
  const char* name;
  const char* source;
  std::vector<const char*> header_names;
  std::vector<const char*> header_texts;
  std::vector<std::string> flags;
  std::vector<std::string> name_expressions;
  bool syntax_only = false;
  bool for_optimizing_link = false;
  bool keeps_ptx = false;
  // The source needs no textures and no runtime API, whose declarations take a fifth of a short compile.
  bool minimal = false;
};

struct NvrtcOutput {
  bool compiled = false;  // false for an error in the source; any other trouble fails the call
  std::string log;
  std::string code;  // a cubin, or what a link that optimizes takes
  std::string ptx;
  std::vector<std::string> lowered_names;
};

// One loaded NVRTC.
class Nvrtc {
 public:
  explicit Nvrtc(const NvrtcFile& file);

  const NvrtcFile& file() const { return file_; }
  // 90 for sm_90.
  bool knows(int architecture) const;
  NvrtcOutput run(const NvrtcJob& job);

 private:
  // Flags that older versions lack. NVRTC would otherwise call cuInit for its own cache, and change the whole
  // process's stack limit.
  static constexpr std::array kNewerFlags = {"--no-cache", "--modify-stack-limit=false", "--minimal",
                                             "--fdevice-syntax-only"};

  int attempt(const NvrtcJob& job, NvrtcOutput& output);
  bool drop_rejected_flag(std::string_view log);
  void check(int result) const;

  const NvrtcFile file_;
  std::optional<SharedLibrary> builtins_;
  std::optional<SharedLibrary> library_;
  std::array<std::atomic<bool>, kNewerFlags.size()> lacks_flag_{};

#define CUPOLA_NVRTC_DECLARE(member, symbol, params) int(*member##_) params = nullptr;
  CUPOLA_NVRTC_ENTRY_POINTS(CUPOLA_NVRTC_DECLARE)
#undef CUPOLA_NVRTC_DECLARE
};

}  // namespace cupola::cuda
