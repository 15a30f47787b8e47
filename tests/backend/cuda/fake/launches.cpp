// Kernel launches, which are checked and recorded, and compute nothing.
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

void check_shape(const Function& function, const Launch& launch) {
  require_current(function.device);
  require(std::cmp_less_equal(launch.shared_bytes, function.max_dynamic_shared_bytes),
          "the function has not opted in to that much shared memory");
  for (size_t axis = 0; axis < 3; ++axis) {
    require(launch.grid.at(axis) > 0 && launch.block.at(axis) > 0, "the launch is empty");
  }
}

// The parameters come as a pointer to each, or as one buffer in `extra`.
std::vector<uint8_t> read_params(const Function& function, void** pointers, void** extra) {
  require(pointers == nullptr || extra == nullptr, "the parameters are given in both forms");
  const auto& params = function.params;
  std::vector<uint8_t> bytes(params.empty() ? 0 : params.back().offset + params.back().size);
  if (pointers != nullptr) {
    for (const auto& [offset, size] : params) std::memcpy(&bytes[offset], *pointers++, size);
    return bytes;
  }

  const uint8_t* buffer = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) {
    if (address_of(extra[0]) == kLaunchBufferPointer) buffer = static_cast<uint8_t*>(extra[1]);
    if (address_of(extra[0]) == kLaunchBufferSize) size = *static_cast<size_t*>(extra[1]);
  }
  require(size == bytes.size() || function.is_generated(), "the parameters' size is not the function's");
  return {buffer, buffer + size};
}

// A parameter counts as a pointer if it lies within an allocation, and so does a tensor map.
Allocations memory_of(const Function& function, const std::vector<uint8_t>& params) {
  std::vector<Function::Param> places = function.params;
  for (size_t at = 0; function.is_generated() && at + 8 <= params.size(); at += 8) places.push_back({at, 8});
  Allocations used;
  for (const auto& [offset, size] : places) {
    uint64_t address = 0;
    if (size == sizeof address || size == sizeof(EncodedTensorMap))
      std::memcpy(&address, &params[offset], sizeof address);
    if (find_allocation(address) != nullptr) used.push_back(reach(address, 1, function.device));
  }
  return used;
}

void submit(FunctionHandle function, void** params, void** extra, Launch launch) {
  if (!state().recording) return check_shape(*state().functions[function], launch);
  enqueue(static_cast<StreamHandle>(launch.stream), launch_task(function, params, extra, launch));
  state().launches.push_back(std::move(launch));
}

}  // namespace

Task launch_task(FunctionHandle handle, void** params, void** extra, Launch& launch) {
  const Function& function = *state().functions[handle];
  check_shape(function, launch);
  launch.kernel = function.name;
  launch.packed = extra != nullptr;
  launch.params = read_params(function, params, extra);
  return using_memory(memory_of(function, launch.params), [handle] {
    if (!state().functions.all().contains(address_of(handle))) {
      note_misuse("a kernel runs after its module is unloaded");
    }
  });
}

void apply_attribute(int id, const LaunchAttributeValue& value, Launch& launch) {
  switch (id) {
    case kLaunchCooperative: launch.cooperative = value.words[0] != 0; break;
    case kLaunchCluster: launch.cluster = {value.words[0], value.words[1], value.words[2]}; break;
    case kLaunchDependent: launch.dependent = value.words[0] != 0; break;
    case kLaunchPriority: launch.priority = static_cast<int>(value.words[0]); break;
    case kLaunchCarveout:
      require(state().version >= 12050, "this driver has no carve-out for a launch");
      launch.carveout = value.words[0];
      break;
    case kLaunchL2Window: {
      L2Window& window = launch.l2_window.emplace();
      std::memcpy(&window, &value, sizeof window);
      require(window.size <= kMaxL2Window, "the window is too large");
      break;
    }
    default: require(false, "the fake driver lacks that attribute");
  }
}

void api::encode_tensor_map(EncodedTensorMap* encoded, int type, unsigned rank, void* address,
                            const uint64_t* sizes, const uint64_t* strides, const unsigned* box,
                            const unsigned* steps, int interleave, int swizzle, int promotion, int fill) {
  require(address_of(encoded) % 64 == 0 && interleave == kTensorNotInterleaved,
          "the map is misaligned or interleaved");
  TensorMap map{.address = address_of(address),
                .type = static_cast<uint8_t>(type),
                .rank = static_cast<uint8_t>(rank),
                .swizzle = static_cast<uint8_t>(swizzle),
                .promotion = static_cast<uint8_t>(promotion),
                .fill = static_cast<uint8_t>(fill)};
  std::copy_n(sizes, rank, map.sizes.begin());
  std::copy_n(strides, rank - 1, map.strides.begin());
  std::copy_n(box, rank, map.box.begin());
  std::copy_n(steps, rank, map.steps.begin());
  std::memcpy(encoded, &map, sizeof map);
}

void api::launch(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                 unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream,
                 void** params, void** extra) {
  submit(function, params, extra,
         {.stream = stream,
          .grid = {grid_x, grid_y, grid_z},
          .block = {block_x, block_y, block_z},
          .shared_bytes = shared_bytes});
}

void api::launch_with_attributes(const LaunchConfig* config, FunctionHandle function, void** params,
                                 void** extra) {
  Launch launch{.stream = config->stream,
                .grid = std::to_array(config->grid),
                .block = std::to_array(config->block),
                .shared_bytes = config->shared_bytes};
  for (const LaunchAttribute& attribute : std::span(config->attributes, config->attribute_count)) {
    apply_attribute(attribute.id, attribute.value, launch);
  }
  submit(function, params, extra, std::move(launch));
}

std::vector<Launch> take_launches() {
  const auto lock = lock_state();
  return std::exchange(state().launches, {});
}

}  // namespace cupola::fake
