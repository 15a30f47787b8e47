#include <cupola/kernel.h>
#include <cupola/launch.h>
#include <cupola/signature.h>

#include "capi/barrier.h"
#include "runtime/launch.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_module_get_kernel(cupola_module module, const char* name, cupola_kernel* out) {
  return produce(
      out, [&] { return publish(Kernel::find(lookup<Module>(module).share(), require_text(name, "name"))); });
}

cupola_status cupola_module_declare_kernel(cupola_module module, const char* name, const char* types,
                                           cupola_kernel* out) {
  return produce(out, [&] {
    return publish(Kernel::declare(lookup<Module>(module).share(), require_text(name, "name"),
                                   require_text(types, "types")));
  });
}

cupola_status cupola_kernel_release(cupola_kernel kernel) { return release_handle<Kernel>(kernel); }

cupola_status cupola_kernel_get_signature(cupola_kernel kernel, cupola_signature* out) {
  return produce(out, [&] { return publish(lookup<Kernel>(kernel)->signature()); });
}

cupola_status cupola_kernel_get_info(cupola_kernel kernel, cupola_kernel_info* info) {
  return produce_struct(info, [&] { return lookup<Kernel>(kernel)->info(); });
}

cupola_status cupola_kernel_get_occupancy(cupola_kernel kernel, size_t threads_per_block, size_t shared_bytes,
                                          size_t* blocks) {
  return produce(blocks, [&] { return lookup<Kernel>(kernel)->occupancy(threads_per_block, shared_bytes); });
}

cupola_status cupola_kernel_suggest_block_size(cupola_kernel kernel, size_t shared_bytes,
                                               size_t* threads_per_block) {
  return produce(threads_per_block, [&] { return lookup<Kernel>(kernel)->suggested_threads(shared_bytes); });
}

cupola_status cupola_launch(cupola_stream stream, cupola_kernel kernel, const cupola_launch_config* config,
                            const cupola_arg* args, size_t arg_count) {
  return guarded([&] {
    launch(*lookup<Stream>(stream), lookup<Kernel>(kernel), read_struct(config, "config"),
           require_array(args, arg_count, "args"));
  });
}

cupola_status cupola_signature_parse(const char* types, cupola_signature* out) {
  return produce(out, [&] {
    return publish(std::make_shared<Signature>(Signature::parse(require_text(types, "types"))));
  });
}

cupola_status cupola_signature_release(cupola_signature signature) {
  return release_handle<Signature>(signature);
}

cupola_status cupola_signature_get_info(cupola_signature signature, cupola_signature_info* info) {
  return produce_struct(info, [&] { return lookup<Signature>(signature)->info(); });
}

cupola_status cupola_signature_get_param(cupola_signature signature, size_t index, cupola_param_info* info) {
  return produce_struct(info, [&] { return lookup<Signature>(signature)->param_info(index); });
}

cupola_status cupola_signature_pack(cupola_signature signature, const cupola_arg* args, size_t arg_count,
                                    void* destination, size_t capacity) {
  return guarded([&] {
    pack_args(*lookup<Signature>(signature), require_array(args, arg_count, "args"),
              require_bytes(destination, capacity, "destination"));
  });
}
