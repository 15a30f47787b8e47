#include "backend/host/compiler.h"

#include <mutex>

#include "backend/host/builds.h"
#include "base/text.h"
#include "params/probe.h"

namespace cupola::host {
namespace {

// Part of the cache key: raise it when the translation or the builds change what a source compiles to.
constexpr int kTranslationVersion = 8;

class Compiler final : public backend::Compiler {
 public:
  explicit Compiler(FindHeaders find_toolkit_headers) : find_toolkit_headers_(find_toolkit_headers) {}

  std::string identity() override {
    const std::string path = real_path(find_compiler());
    const FileStamp stamp = stamp_of(path).value_or(FileStamp{});
    return concat("host ", kTranslationVersion, ' ', host_device_files().digest, ' ', probe_files().digest,
                  ' ', join(code_flags(), " "), '\n', path, ' ', stamp.size, ' ', stamp.modified_ns);
  }

  std::vector<std::string> system_include_paths() override {
    std::call_once(searched_, [&] { toolkit_ = find_toolkit_headers_(); });
    return toolkit_;
  }

  bool emulates_gpu() const override { return true; }

  backend::Binary compile(const backend::CompileRequest& request) override {
    const bool is_bare = request.pass == backend::Pass::device_code;
    Toolchain toolchain(request, is_bare ? std::vector<std::string>() : system_include_paths());
    if (request.pass <= backend::Pass::program_device_code) return build_module(request, toolchain);
    if (request.pass == backend::Pass::module_link) return link_units(request, toolchain);
    return request.pass == backend::Pass::program_link ? link_program(request, toolchain)
                                                       : build_host_object(request, toolchain);
  }

 private:
  const FindHeaders find_toolkit_headers_;
  std::once_flag searched_;
  std::vector<std::string> toolkit_;
};

}  // namespace

std::unique_ptr<backend::Compiler> create_compiler(FindHeaders find_toolkit_headers) {
  return std::make_unique<Compiler>(find_toolkit_headers);
}

}  // namespace cupola::host
