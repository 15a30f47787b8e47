#include <cupola/check.h>
#include <cupola/context.h>
#include <cupola/device.h>
#include <cupola/memory.h>

#include "capi/barrier.h"
#include "runtime/context.h"
#include "runtime/devices.h"
#include "types/uses.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_device_count(size_t* out) { return produce(out, gpu_count); }

cupola_status cupola_device_get_info(const char* device, cupola_device_info* info) {
  return produce_struct(info, [&] { return describe_device(require_text(device, "device")); });
}

cupola_status cupola_device_get_type_uses(const char* device, cupola_type type, cupola_type_uses* uses,
                                          cupola_type_uses* native_uses) {
  cupola_type_uses unwanted = 0;
  return produce(uses, native_uses != nullptr ? native_uses : &unwanted,
                 [&] { return uses_on(describe_device(require_text(device, "device")), Type(type)); });
}

cupola_status cupola_context_create(const char* device, cupola_context* out) {
  return produce(out, [&] { return publish(Context::create(require_text(device, "device"))); });
}

cupola_status cupola_context_create_with_options(const char* device, const cupola_context_options* options,
                                                 cupola_context* out) {
  return produce(out, [&] {
    const auto is_checking = read_options(options).check != 0 ? std::optional(true) : std::nullopt;
    return publish(Context::create(require_text(device, "device"), is_checking));
  });
}

cupola_status cupola_context_release(cupola_context context) { return release_handle<Context>(context); }

cupola_status cupola_context_get_device_info(cupola_context context, cupola_device_info* info) {
  return produce_struct(info, [&] { return lookup<Context>(context)->device().info(); });
}

cupola_status cupola_context_get_stats(cupola_context context, cupola_context_stats* stats) {
  return produce_struct(stats, [&] { return lookup<Context>(context)->stats(); });
}

cupola_status cupola_context_is_checking(cupola_context context, int32_t* out) {
  return produce(out, [&] { return lookup<Context>(context)->device().is_checking(); });
}

const char* cupola_finding_kind_name(cupola_finding_kind kind) { return checking::kind_name(kind); }

cupola_status cupola_context_get_finding_count(cupola_context context, size_t* out) {
  return produce(out, [&] { return lookup<Context>(context)->findings().count(); });
}

cupola_status cupola_context_get_finding(cupola_context context, size_t index, cupola_finding* finding) {
  return produce_struct(finding, [&] { return lookup<Context>(context)->findings().at(index); });
}

cupola_status cupola_context_get_memory_stats(cupola_context context, cupola_memory_stats* stats) {
  return produce_struct(stats, [&] { return lookup<Context>(context)->allocator().stats(); });
}

cupola_status cupola_context_set_memory_limit(cupola_context context, size_t bytes) {
  return guarded([&] { lookup<Context>(context)->allocator().set_limit(bytes); });
}

cupola_status cupola_context_trim(cupola_context context, size_t bytes_to_keep) {
  return guarded([&] { lookup<Context>(context)->allocator().trim(bytes_to_keep); });
}

cupola_status cupola_context_can_access_peer(cupola_context context, cupola_context peer, int32_t* out) {
  return produce(out, [&] { return lookup<Context>(context)->can_access(*lookup<Context>(peer)); });
}

cupola_status cupola_context_enable_peer_access(cupola_context context, cupola_context peer) {
  return guarded([&] { lookup<Context>(context)->enable_access(*lookup<Context>(peer)); });
}
