#include <cupola/bundle.h>

#include "capi/barrier.h"
#include "runtime/bundling.h"
#include "runtime/devices.h"
#include "runtime/module.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_binary_compile(const char* architecture, const char* source,
                                    const cupola_compile_options* options, cupola_binary* out) {
  return produce(out, [&] {
    const auto target = open_architecture(require_text(architecture, "architecture"));
    return publish(Binary::compile(
        *target, job_from_source(require_text(source, "source"), read_options(options), target->info())));
  });
}

cupola_status cupola_binary_compile_file(const char* architecture, const char* path,
                                         const cupola_compile_options* options, cupola_binary* out) {
  return produce(out, [&] {
    const auto target = open_architecture(require_text(architecture, "architecture"));
    return publish(Binary::compile(
        *target, job_from_file(&require(path, "path"), read_options(options), target->info())));
  });
}

cupola_status cupola_bundle_compile(const char* const* targets, size_t target_count, const char* source,
                                    const cupola_compile_options* options, cupola_binary* out) {
  return produce(out, [&] {
    return publish(build_bundle(require_array(targets, target_count, "targets"), [&](const auto& device) {
      return job_from_source(require_text(source, "source"), read_options(options), device);
    }));
  });
}

cupola_status cupola_bundle_compile_file(const char* const* targets, size_t target_count, const char* path,
                                         const cupola_compile_options* options, cupola_binary* out) {
  return produce(out, [&] {
    return publish(build_bundle(require_array(targets, target_count, "targets"), [&](const auto& device) {
      return job_from_file(&require(path, "path"), read_options(options), device);
    }));
  });
}

cupola_status cupola_bundle_from_module(const char* const* targets, size_t target_count, cupola_module module,
                                        cupola_binary* out) {
  return produce(out, [&] {
    const auto source = lookup<Module>(module);
    return publish(build_bundle(
        require_array(targets, target_count, "targets"),
        [&](const auto& /*device*/) { return source->job(); }, source->choice()));
  });
}

cupola_status cupola_bundle_open(const void* image, size_t size, cupola_binary* out) {
  return produce(
      out, [&] { return publish(open_bundle({&require(static_cast<const char*>(image), "image"), size})); });
}

cupola_status cupola_binary_release(cupola_binary binary) { return release_handle<Binary>(binary); }

cupola_status cupola_binary_get_info(cupola_binary binary, cupola_binary_info* info) {
  return produce_struct(info, [&] { return lookup<Binary>(binary)->info(); });
}

cupola_status cupola_binary_get_kernel_info(cupola_binary binary, size_t index, cupola_kernel_info* info) {
  return produce_struct(info, [&] { return lookup<Binary>(binary)->kernel_info(index); });
}

cupola_status cupola_binary_get_kernel_signature(cupola_binary binary, size_t index, cupola_signature* out) {
  return produce(out, [&] { return publish(lookup<Binary>(binary)->signature(index)); });
}
