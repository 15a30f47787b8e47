#include "runtime/bundling.h"

#include <set>

#include "base/borrowed.h"
#include "base/thread_pool.h"
#include "compile/link.h"
#include "runtime/devices.h"

namespace cupola {
namespace {

constexpr size_t kMaxTargets = 64;

struct BuiltTarget {
  Bundle::Code code;
  TypeBindings types;
  std::string warnings;
  std::set<std::string> headers;
  int ptx_architecture = 0;  // 90 if its `intermediate` is PTX for that and all later GPUs
};

BuiltTarget build_for_host(const JobForDevice& job_for) {
  Device& device = open_device("host", false);
  CompileJob job = job_for(device.info());
  job.request.checked = false;
  const Compiled compiled = compile_module(device.backend().compiler(), job);
  backend::Binary binary = *compiled.binary;
  // The host's symbols are in its code, which a bundle's listing cannot load.
  const auto program = device.backend().load(binary);
  binary.kernels = program->kernels();
  binary.variables = program->variables();
  std::string warnings = std::move(binary.log);
  return {
      {device.backend().targets()[0], std::move(binary)}, job.types, std::move(warnings), compiled.headers};
}

BuiltTarget build_for_gpu(std::string_view name, const JobForDevice& job_for) {
  const auto architecture = open_architecture(name);
  const cupola_device_info info = architecture->info();
  CompileJob job = job_for(info);
  job.request.checked = false;
  job.request.keeps_ptx = is_digit(name.back());
  const auto [binary, from_cache, headers] = compile_for(*architecture, job);
  return {{std::string(name), *binary},
          job.types,
          architecture->read_log(binary->log).warnings,
          headers,
          binary->intermediate.empty() ? 0 : 10 * info.compute_major + info.compute_minor};
}

std::vector<std::string> targets_of(const Bundle& bundle) {
  std::vector<std::string> targets;
  for (const Bundle::Code& code : bundle.codes) targets.push_back(code.target);
  return targets;
}

// Its kernels are those of its first target.
std::shared_ptr<Binary> to_binary(std::string image, const Bundle& bundle, std::string warnings,
                                  const std::set<std::string>& headers) {
  const std::vector<backend::Symbol>& kernels = bundle.codes[0].binary.kernels;
  backend::Architecture::Report report{std::move(warnings)};
  for (const backend::Symbol& kernel : kernels) report.functions[kernel.linkage_name] = {};
  return std::make_shared<Binary>(
      std::make_shared<const backend::Binary>(backend::Binary{.image = std::move(image), .kernels = kernels}),
      std::move(report), targets_of(bundle), headers);
}

}  // namespace

std::shared_ptr<Binary> build_bundle(std::span<const char* const> targets, const JobForDevice& job_for,
                                     std::optional<Choice> choice) {
  if (targets.empty() || targets.size() > kMaxTargets)
    fail(CUPOLA_ERROR_INVALID_VALUE, "a bundle needs 1 to ", kMaxTargets, " targets, not ", targets.size());
  std::vector<std::string_view> names;
  for (const char* target : targets) {
    const std::string_view name = require_text(target, "a target");
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  std::vector<BuiltTarget> built(names.size());
  run_side_by_side(names.size(), [&](size_t index) {
    built[index] = names[index] == "host" ? build_for_host(job_for) : build_for_gpu(names[index], job_for);
  });

  Bundle bundle{.types = built[0].types, .choice = std::move(choice)};
  std::set<std::string> warnings;
  std::set<std::string> headers;
  for (const BuiltTarget& each : built) {
    bundle.codes.push_back(each.code);
    if (!each.warnings.empty()) warnings.insert(each.warnings);
    headers.insert(each.headers.begin(), each.headers.end());
  }
  if (BuiltTarget& newest = *std::ranges::max_element(built, {}, &BuiltTarget::ptx_architecture);
      newest.ptx_architecture != 0) {
    newest.code.binary.image = std::move(newest.code.binary.intermediate);
    bundle.codes.push_back({concat("compute_", newest.ptx_architecture), std::move(newest.code.binary)});
  }
  return to_binary(encode_bundle(bundle), bundle, join(warnings, "\n"), headers);
}

std::shared_ptr<Binary> open_bundle(std::string_view image) {
  const Bundle bundle = decode_bundle(image);
  return to_binary(std::string(image), bundle, "", {});
}

const backend::Binary& code_for(Device& device, const Bundle& bundle) {
  if (device.checks_kernels()) {
    fail(CUPOLA_ERROR_UNSUPPORTED,
         "the host cannot check a bundle's code, which was built without its checks; ",
         "compile the source, or use a context that does not check");
  }
  const std::vector<std::string> usable = device.backend().targets();
  for (const std::string& target : usable) {
    const auto code = std::ranges::find(bundle.codes, target, &Bundle::Code::target);
    if (code != bundle.codes.end()) return code->binary;
  }
  const cupola_device_info& info = device.info();
  const std::string own = device.is_gpu() ? concat("sm_", info.compute_major, info.compute_minor) : usable[0];
  fail(CUPOLA_ERROR_INVALID_BINARY, "the bundle has no code for ", info.id, ", which is ", own,
       "; it has: ", join(targets_of(bundle)));
}

}  // namespace cupola
