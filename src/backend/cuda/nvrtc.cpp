#include "backend/cuda/nvrtc.h"

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace cupola::cuda {

Nvrtc::Nvrtc(const NvrtcFile& file) : file_(file) {
  // NVRTC asks the loader for its builtins by name, and the loader would not look in this folder.
  if (!file.builtins_path.empty()) builtins_.emplace(file.builtins_path).keep_loaded();
  SharedLibrary& library = library_.emplace(file.path);
  library.keep_loaded();
  const auto resolve = [&]<class Pointer>(Pointer& entry, const char* symbol) {
    entry = library.find<Pointer>(symbol);
    if (entry == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it has no ", symbol);
  };
#define CUPOLA_NVRTC_RESOLVE(member, symbol, params) resolve(member##_, #symbol);
  CUPOLA_NVRTC_ENTRY_POINTS(CUPOLA_NVRTC_RESOLVE)
#undef CUPOLA_NVRTC_RESOLVE
}

bool Nvrtc::knows(int architecture) const {
  int count = 0;
  check(count_architectures_(&count));
  std::vector<int> known(static_cast<size_t>(count));
  check(list_architectures_(known.data()));
  return std::ranges::find(known, architecture) != known.end();
}

NvrtcOutput Nvrtc::run(const NvrtcJob& job) {
  NvrtcOutput output;
  int result = attempt(job, output);
  for (size_t retry = 0; retry < kNewerFlags.size(); ++retry) {
    if (result != kNvrtcInvalidOption || !drop_rejected_flag(output.log)) break;
    result = attempt(job, output);
  }
  if (result == kNvrtcInvalidOption) fail(CUPOLA_ERROR_INVALID_VALUE, output.log);
  if (result == kNvrtcBuiltinsError)
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, quote(file_.path), ": ", output.log);
  if (result != kNvrtcCompileError) check(result);
  return output;
}

int Nvrtc::attempt(const NvrtcJob& job, NvrtcOutput& output) {
  NvrtcProgram program = nullptr;
  check(create_(&program, job.source, job.name, static_cast<int>(job.header_names.size()),
                job.header_texts.data(), job.header_names.data()));
  const std::unique_ptr<NvrtcProgram, decltype(destroy_)> owner(&program, destroy_);
  for (const std::string& expression : job.name_expressions) check(add_name_(program, expression.c_str()));

  std::vector<const char*> flags;
  const std::array<bool, kNewerFlags.size()> wanted = {true, true, job.minimal, job.syntax_only};
  for (size_t i = 0; i < kNewerFlags.size(); ++i) {
    if (wanted.at(i) && !lacks_flag_.at(i)) flags.push_back(kNewerFlags.at(i));
  }
  for (const std::string& flag : job.flags) flags.push_back(flag.c_str());
  if (job.for_optimizing_link) flags.push_back("--dlink-time-opt");
  const int result = compile_(program, static_cast<int>(flags.size()), flags.data());

  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()));
    return bytes;
  };
  output.log = trim(fetch(log_size_, log_).c_str());
  output.compiled = result == kNvrtcSuccess;
  if (!output.compiled) return result;

  if (!job.syntax_only)
    output.code =
        job.for_optimizing_link ? fetch(intermediate_size_, intermediate_) : fetch(cubin_size_, cubin_);
  if (!job.syntax_only && job.keeps_ptx) output.ptx = fetch(ptx_size_, ptx_);
  for (const std::string& expression : job.name_expressions) {
    const char* name = nullptr;
    output.lowered_names.emplace_back(
        lowered_name_(program, expression.c_str(), &name) == kNvrtcSuccess ? name : "");
  }
  return result;
}

bool Nvrtc::drop_rejected_flag(std::string_view log) {
  for (size_t i = 0; i < kNewerFlags.size(); ++i) {
    const std::string_view flag = kNewerFlags.at(i);
    if (log.find(flag.substr(0, flag.find('='))) == std::string_view::npos) continue;
    lacks_flag_.at(i) = true;
    return true;
  }
  return false;
}

void Nvrtc::check(int result) const {
  if (result == kNvrtcOutOfMemory) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "NVRTC ran out of memory");
  if (result != kNvrtcSuccess)
    fail(CUPOLA_ERROR_COMPILE, quote(file_.path), " failed with nvrtcResult ", result);
}

}  // namespace cupola::cuda
