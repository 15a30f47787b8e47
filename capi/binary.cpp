#include "runtime/binary.h"

#include "capi/barrier.h"
#include "runtime/devices.h"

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
