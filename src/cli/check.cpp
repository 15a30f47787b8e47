#include <fstream>
#include <sstream>

#include "cli/options.h"

namespace cupola::cli {
namespace {

// Every NVRTC that Cupola works with knows it.
constexpr const char* kArchitectureWithoutGpu = "sm_80";

std::string take_text(cupola_signature signature) {
  return ask<cupola_signature_info>(cupola_signature_get_info, own(signature, cupola_signature_release).get())
      .text;
}

Report kernels_of(cupola_binary binary) {
  Report kernels = Report::array();
  for (size_t index = 0; index < ask<cupola_binary_info>(cupola_binary_get_info, binary).kernel_count;
       ++index) {
    cupola_signature signature = nullptr;
    const cupola_status status = cupola_binary_get_kernel_signature(binary, index, &signature);
    if (status != CUPOLA_ERROR_UNSUPPORTED) require(status);
    kernels.push_back({{"name", ask<cupola_kernel_info>(cupola_binary_get_kernel_info, binary, index).name},
                       {"signature", status == CUPOLA_OK ? Report(take_text(signature)) : Report()}});
  }
  return kernels;
}

Report check_for_gpu(const std::string& architecture, const std::string& path,
                     const cupola_compile_options& options) {
  const auto binary =
      own(ask<cupola_binary>(cupola_binary_compile_file, architecture.c_str(), path.c_str(), &options),
          cupola_binary_release);
  Report kernels = kernels_of(binary.get());
  for (size_t index = 0; index < kernels.size(); ++index) {
    const auto kernel = ask<cupola_kernel_info>(cupola_binary_get_kernel_info, binary.get(), index);
    kernels[index].update({{"registers", kernel.registers},
                           {"shared_bytes", kernel.static_shared_bytes},
                           {"local_bytes", kernel.local_bytes}});
  }
  const auto info = ask<cupola_binary_info>(cupola_binary_get_info, binary.get());
  return {{"file", path}, {"target", architecture}, {"log", info.log}, {"kernels", kernels}};
}

Report check_bundle(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw Failure(CUPOLA_ERROR_NOT_FOUND,
                  "cannot read " + path + ": " + std::generic_category().message(errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  const std::string_view image = bytes.view();
  return describe_bundle(
      path, own(ask<cupola_binary>(cupola_bundle_open, image.empty() ? "" : image.data(), image.size()),
                cupola_binary_release)
                .get());
}

Report check_on_host(const std::string& path, const cupola_compile_options& options) {
  const auto context = own(ask<cupola_context>(cupola_context_create, "host"), cupola_context_release);
  const auto module =
      own(ask<cupola_module>(cupola_module_compile_file, context.get(), path.c_str(), &options),
          cupola_module_release);
  Report kernels = Report::array();
  for (size_t index = 0; index < ask<size_t>(cupola_module_get_kernel_count, module.get()); ++index) {
    const auto* name = ask<const char*>(cupola_module_get_kernel_name, module.get(), index);
    try {
      const auto kernel =
          own(ask<cupola_kernel>(cupola_module_get_kernel, module.get(), name), cupola_kernel_release);
      kernels.push_back(
          {{"name", name},
           {"signature", take_text(ask<cupola_signature>(cupola_kernel_get_signature, kernel.get()))}});
    } catch (const Failure& failure) {
      if (failure.status != CUPOLA_ERROR_UNSUPPORTED) throw;
      kernels.push_back({{"name", name}, {"signature", nullptr}, {"refusal", failure.what()}});
    }
  }
  return {{"file", path},
          {"target", "host"},
          {"log", ask<const char*>(cupola_module_get_log, module.get())},
          {"kernels", kernels}};
}

}  // namespace

std::string default_architecture() {
  cupola_device_info gpu{.struct_size = sizeof gpu};
  return cupola_device_get_info("cuda:0", &gpu) == CUPOLA_OK ? architecture_of(gpu) : kArchitectureWithoutGpu;
}

Report describe_bundle(const std::string& path, cupola_binary bundle) {
  const auto info = ask<cupola_binary_info>(cupola_binary_get_info, bundle);
  return {{"file", path},
          {"targets", std::vector<std::string>(info.targets, info.targets + info.target_count)},
          {"log", info.log},
          {"kernels", kernels_of(bundle)}};
}

Report check(const CheckRequest& request) {
  if (request.path.ends_with(".cupola")) return check_bundle(request.path);
  const Options options(request.compile);
  if (request.on_host) return check_on_host(request.path, options.get());
  try {
    return check_for_gpu(request.architecture.empty() ? default_architecture() : request.architecture,
                         request.path, options.get());
  } catch (const Failure& failure) {
    // An NVRTC that does not know the architecture is an error, and not a reason to check something else.
    cupola_dependency_info nvrtc{.struct_size = sizeof nvrtc};
    if (failure.status != CUPOLA_ERROR_MISSING_DEPENDENCY ||
        cupola_dependency_get_info(CUPOLA_DEPENDENCY_NVRTC, &nvrtc) == CUPOLA_OK) {
      throw;
    }
    Report report = check_on_host(request.path, options.get());
    report["problem"] = failure.what();
    return report;
  }
}

void print_check(const Report& report, std::ostream& out, std::ostream& messages) {
  if (report.contains("problem"))
    messages << "cupola: checking on the host only, because " << text_of(report["problem"]) << '\n';
  if (const std::string log = report["log"]; !log.empty()) messages << log << '\n';
  const size_t count = report["kernels"].size();
  std::string targets;
  for (const Report& target : report.value("targets", Report::array()))
    targets += (targets.empty() ? " is a bundle for " : ", ") + text_of(target);
  out << text_of(report["file"]) << (targets.empty() ? " compiles for " + text_of(report["target"]) : targets)
      << ", with " << count << (count == 1 ? " kernel" : " kernels")
      << (count == 0 ? " (a template needs --instantiate)" : "") << '\n';
  for (const Report& kernel : report["kernels"]) {
    out << "  " << text_of(kernel[kernel["signature"].is_null() ? "name" : "signature"]) << '\n';
    if (kernel.contains("refusal")) {
      std::istringstream lines(text_of(kernel["refusal"]));
      for (std::string line; std::getline(lines, line);) out << "    " << line << '\n';
    }
    if (!kernel.contains("registers")) continue;
    out << "    " << kernel["registers"] << " registers, " << size_text(kernel["shared_bytes"])
        << " of shared memory, " << size_text(kernel["local_bytes"]) << " of local memory\n";
  }
}

}  // namespace cupola::cli
