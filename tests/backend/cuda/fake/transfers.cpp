// Copies and fills.
#include <cstring>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

Task copy_between(uint64_t destination, int destination_device, uint64_t source, int source_device,
                  size_t size) {
  return using_memory({reach(destination, size, destination_device), reach(source, size, source_device)},
                      [=] { std::memmove(pointer_to(destination), pointer_to(source), size); });
}

bool is_pinned(const void* memory) { return find_allocation(address_of(memory)) != nullptr; }

}  // namespace

Task copy_task(uint64_t destination, uint64_t source, size_t size) {
  return copy_between(destination, current_device(), source, current_device(), size);
}

Task fill_task(uint64_t destination, unsigned pattern, size_t width, size_t count) {
  require(destination % width == 0, "the fill is misaligned");
  return using_memory({reach(destination, width * count, current_device())}, [=] {
    for (size_t i = 0; i < count; ++i) std::memcpy(pointer_to(destination + i * width), &pattern, width);
  });
}

void api::copy(DevicePointer destination, DevicePointer source, size_t size, StreamHandle stream) {
  enqueue(stream, copy_task(destination, source, size));
}

void api::copy_peer(DevicePointer destination, ContextHandle destination_context, DevicePointer source,
                    ContextHandle source_context, size_t size, StreamHandle stream) {
  enqueue(stream,
          copy_between(destination, device_of(destination_context), source, device_of(source_context), size));
}

// Pageable memory is read before the call returns, and pinned memory only when the copy runs.
void api::copy_to_device(DevicePointer destination, const void* source, size_t size, StreamHandle stream) {
  if (is_pinned(source)) return api::copy(destination, address_of(source), size, stream);
  const auto staged = std::make_shared<std::string>(static_cast<const char*>(source), size);
  enqueue(stream, using_memory({reach(destination, size, current_device())},
                               [=] { std::memcpy(pointer_to(destination), staged->data(), size); }));
}

// A copy to pageable memory is done when the call returns.
void api::copy_to_host(void* destination, DevicePointer source, size_t size, StreamHandle stream) {
  if (is_pinned(destination)) return api::copy(address_of(destination), source, size, stream);
  enqueue(stream, using_memory({reach(source, size, current_device())},
                               [=] { std::memcpy(destination, pointer_to(source), size); }));
  finish(stream);
}

void api::fill_8(DevicePointer destination, unsigned char pattern, size_t count, StreamHandle stream) {
  enqueue(stream, fill_task(destination, pattern, sizeof pattern, count));
}

void api::fill_16(DevicePointer destination, unsigned short pattern, size_t count, StreamHandle stream) {
  enqueue(stream, fill_task(destination, pattern, sizeof pattern, count));
}

void api::fill_32(DevicePointer destination, unsigned pattern, size_t count, StreamHandle stream) {
  enqueue(stream, fill_task(destination, pattern, sizeof pattern, count));
}

}  // namespace cupola::fake
