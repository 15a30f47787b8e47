// A stand-in for NVRTC, which tests copy under many names. A copy named libnvrtc.so.12.90 knows sm_90 alone.
// For a generated kernel it gives PTX with an empty entry of that name, which the fake driver loads. Any
// other source fails, and the log is NVRTC's path and its flags. Below version 12 it lacks --no-cache.
#include "backend/cuda/nvrtc.h"

#include <dlfcn.h>

#include <cstring>

using namespace cupola::cuda;

struct cupola::cuda::_nvrtcProgram {
  std::string log;
  std::string image;
};

namespace {

std::string own_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_path), &self);
  return self.dli_fname;
}

int number_after(std::string_view text) {
  const std::string path = own_path();
  return std::stoi(path.substr(path.rfind(text) + text.size()));
}

}  // namespace

extern "C" {

int nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return kNvrtcSuccess;
}

int nvrtcGetSupportedArchs(int* architectures) {
  *architectures = number_after(".");
  return kNvrtcSuccess;
}

int nvrtcCreateProgram(NvrtcProgram* program, const char* source, const char*, int, const char* const*,
                       const char* const*) {
  std::string image;
  if (const char* kernel = std::strstr(source, "CUPOLA_KERNEL(")) {
    const char* name = std::strchr(kernel, ')') + 2;
    image = ".target sm_90\n.entry " + std::string(name, std::strchr(name, '(')) + "()";
  }
  *program = new _nvrtcProgram{.image = std::move(image)};
  return kNvrtcSuccess;
}

int nvrtcDestroyProgram(NvrtcProgram* program) {
  delete *program;
  return kNvrtcSuccess;
}

int nvrtcCompileProgram(NvrtcProgram program, int count, const char* const* flags) {
  if (!program->image.empty()) return kNvrtcSuccess;
  program->log = "ran " + own_path();
  for (const std::string flag : std::span(flags, count)) {
    if (flag == "--no-cache" && number_after(".so.") < 12) {
      program->log = "unrecognized option " + flag;
      return kNvrtcInvalidOption;
    }
    program->log += ' ' + flag;
  }
  return kNvrtcCompileError;
}

int nvrtcGetProgramLogSize(NvrtcProgram program, size_t* size) {
  *size = program->log.size() + 1;
  return kNvrtcSuccess;
}

int nvrtcGetProgramLog(NvrtcProgram program, char* log) {
  std::memcpy(log, program->log.c_str(), program->log.size() + 1);
  return kNvrtcSuccess;
}

int nvrtcAddNameExpression(NvrtcProgram, const char*) { return kNvrtcSuccess; }
int nvrtcGetLoweredName(NvrtcProgram, const char*, const char**) { return kNvrtcCompileError; }

int nvrtcGetPTXSize(NvrtcProgram, size_t*) { return kNvrtcCompileError; }
int nvrtcGetPTX(NvrtcProgram, char*) { return kNvrtcCompileError; }
int nvrtcGetLTOIRSize(NvrtcProgram, size_t*) { return kNvrtcCompileError; }
int nvrtcGetLTOIR(NvrtcProgram, char*) { return kNvrtcCompileError; }

int nvrtcGetCUBINSize(NvrtcProgram program, size_t* size) {
  *size = program->image.size();
  return kNvrtcSuccess;
}

int nvrtcGetCUBIN(NvrtcProgram program, char* image) {
  program->image.copy(image, program->image.size());
  return kNvrtcSuccess;
}
}
