// Start-up, errors' names, devices, and each thread's stack of contexts.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <span>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

constexpr uint64_t kFirstPrimaryContext = 0xc00;
constexpr uint64_t kForeignContext = 0xf00;

// With no destructor, so that it works while its thread ends.
struct Thread {
  std::array<void*, 64> contexts;
  size_t depth;
  int capture_mode;
};
constinit thread_local Thread thread{};

ContextHandle current_context() {
  return thread.depth > 0 ? static_cast<ContextHandle>(thread.contexts.at(thread.depth - 1)) : nullptr;
}

void require_device(int device) {
  require(device >= 0 && device < state().device_count, "there is no such device");
}

// As on an H100, but for the count of multiprocessors.
std::map<int, int> usual_attributes() {
  return {{kDeviceMaxThreads, 1024},
          {kDeviceMaxBlockX, 1024},
          {kDeviceMaxBlockX + 1, 1024},
          {kDeviceMaxBlockX + 2, 64},
          {kDeviceMaxGridX, INT32_MAX},
          {kDeviceMaxGridX + 1, 65535},
          {kDeviceMaxGridX + 2, 65535},
          {kDeviceWarpSize, 32},
          {kDeviceMultiprocessors, kMultiprocessors},
          {kDeviceComputeMajor, 9},
          {kDeviceComputeMinor, 0},
          {kDeviceUsesHostPointers, 1},
          {kDeviceMaxSharedOptIn, 227 << 10},
          {kDeviceMaxPersistingL2, kMaxPersistingL2},
          {kDeviceMaxL2Window, kMaxL2Window},
          {kDeviceHasPools, 1},
          {kDeviceHasClusters, 1}};
}

}  // namespace

ContextHandle primary_context(int device) { return pointer_to<ContextHandle>(kFirstPrimaryContext + device); }

int device_of(ContextHandle context) {
  const uint64_t device = address_of(context) - kFirstPrimaryContext;
  require(device < static_cast<uint64_t>(state().device_count), "the context is not a primary one");
  return static_cast<int>(device);
}

bool has_context() { return current_context() != nullptr; }
int current_device() { return device_of(current_context()); }

void require_current(int device) {
  require(device == current_device(), "the object is not the current context's");
}

void require_safe_during_capture() {
  const auto is_capturing = [](const auto& entry) { return entry.second->capturing; };
  require(
      thread.capture_mode == kCaptureModeRelaxed || std::ranges::none_of(state().streams.all(), is_capturing),
      "the call invalidates another library's capture");
}

void api::init(unsigned flags) {
  require(flags == 0, "the flags must be 0");
  if (state().device_count == 0) throw Refusal{kNoDevice};
  state().initialized = true;
}

void api::get_error_name(Result result, const char** name) {
  struct Constant {
    const char* name;
    int value;
  };
#define CUPOLA_FAKE_ROW(member, toolkit_name, value) {#toolkit_name, value},
  static constexpr Constant kConstants[] = {CUPOLA_CUDA_CONSTANTS(CUPOLA_FAKE_ROW)};
#undef CUPOLA_FAKE_ROW
  const Constant* found = std::ranges::find_if(kConstants, [&](const Constant& constant) {
    return constant.value == result && std::string_view(constant.name).starts_with("CUDA_");
  });
  if (found == std::end(kConstants)) throw Refusal{kInvalidValue};
  *name = found->name;
}

void api::get_error_string(Result /*result*/, const char** text) { *text = "the fake driver refused"; }

void api::device_get_count(int* count) { *count = state().device_count; }

void api::device_get(int* device, int ordinal) {
  require_device(ordinal);
  *device = ordinal;
}

void api::device_get_name(char* name, int capacity, int device) {
  std::snprintf(name, capacity, "Fake GPU %d", device);
}

void api::device_get_uuid(void* uuid, int device) { std::memset(uuid, 0xa0 + device, 16); }

void api::device_total_memory(size_t* bytes, int /*device*/) { *bytes = kDeviceBytes; }

void api::device_get_attribute(int* value, int attribute, int device) {
  require_device(device);
  std::map<int, int> attributes = state().changed_attributes;
  attributes.merge(usual_attributes());
  require(attributes.contains(attribute), "the fake driver lacks that attribute");
  *value = attributes[attribute];
}

void api::primary_context_retain(ContextHandle* context, int device) {
  require_device(device);
  *context = primary_context(device);
}

void api::context_get_current(ContextHandle* context) { *context = current_context(); }

void api::context_push(ContextHandle context) {
  require(thread.depth < thread.contexts.size(), "contexts are pushed and never popped");
  thread.contexts.at(thread.depth++) = context;
}

void api::context_pop(ContextHandle* context) {
  require(thread.depth > 0, "no context is current");
  *context = current_context();
  --thread.depth;
}

void api::exchange_capture_mode(int* mode) { std::swap(*mode, thread.capture_mode); }

void api::get_priority_range(int* last, int* soonest) {
  *last = 0;
  *soonest = kSoonestPriority;
}

void api::get_limit(size_t* value, int limit) {
  require(limit == kLimitPersistingL2, "the fake driver lacks that limit");
  *value = state().persisting_l2;
}

void api::set_limit(int limit, size_t value) {
  require_safe_during_capture();
  require(limit == kLimitPersistingL2 && value <= kMaxPersistingL2,
          "the fake driver cannot set that limit so");
  state().persisting_l2 = value;
}

size_t persisting_l2() {
  const auto lock = lock_state();
  return state().persisting_l2;
}

void api::can_access_peer(int* possible, int device, int peer) { *possible = device != peer ? 1 : 0; }

void api::enable_peer_access(ContextHandle peer, unsigned /*flags*/) {
  if (!state().devices[current_device()].peers.insert(device_of(peer)).second) {
    throw Refusal{kPeerAccessAlreadyEnabled};
  }
}

void set_version(int version) {
  const auto lock = lock_state();
  state().version = version;
}

void set_device_count(int count) {
  const auto lock = lock_state();
  state().device_count = count;
}

void set_device_attribute(int attribute, int value) {
  const auto lock = lock_state();
  state().changed_attributes[attribute] = value;
}

void* foreign_context() { return pointer_to(kForeignContext); }

std::vector<void*> context_stack() {
  const auto used = std::span(thread.contexts).first(thread.depth);
  return {used.begin(), used.end()};
}

void set_context_stack(const std::vector<void*>& contexts) {
  thread.depth = 0;
  for (void* context : contexts) thread.contexts.at(thread.depth++) = context;
}

}  // namespace cupola::fake
