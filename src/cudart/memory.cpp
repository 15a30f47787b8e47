#include <cstring>
#include <set>

#include "base/process.h"
#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

using Kind = Allocation::Kind;

constexpr size_t kPitchAlignment = 512;

// The bytes that the allocations of graphs hold now, and the most that they have held.
constinit std::atomic<uint64_t> graph_bytes = 0;
constinit std::atomic<uint64_t> most_graph_bytes = 0;

// Where graphs allocate. A node may free such an address even if nothing is there as the node is made.
struct GraphAddresses {
  std::mutex mutex;
  std::set<const void*> all;
};

template <class Action>
auto with_graph_addresses(const Action& action) {
  auto& addresses = per_process<GraphAddresses>();
  const std::scoped_lock lock(addresses.mutex);
  return action(addresses.all);
}

Allocation allocate(Kind kind, size_t size) {
  Runtime& runtime = Runtime::usable();
  expect(size <= runtime.device().info().total_memory, cudaErrorMemoryAllocation);
  const Allocation allocation{
      kind, Buffer::create(*runtime.default_stream->stream, CUPOLA_MEMORY_PLAIN, Type(CUPOLA_U8), size)};
  // New memory on a GPU mostly holds zeros, and here would hold the program's own old data. The C library
  // takes a larger block straight from the system, which zeroes it.
  constexpr size_t kLargestRecycled = size_t{32} << 20;
  if (size <= kLargestRecycled || is_checked())
    std::memset(backend::pointer_to(allocation.buffer->address()), 0, size);
  kind == Kind::device ? allocation.buffer->count_as_unwritten(0) : allocation.buffer->count_as_written();
  runtime.allocations.add(allocation);
  return allocation;
}

void allocate_into(void** address, Kind kind, size_t size) {
  given(address) = nullptr;
  Runtime::usable();
  if (size != 0) *address = backend::pointer_to(allocate(kind, size).buffer->address());
}

void free_once_idle(void* address, std::initializer_list<Kind> kinds,
                    cudaError_t error = cudaErrorInvalidValue) {
  Runtime& runtime = Runtime::usable();
  if (address == nullptr) return;
  const Allocation allocation = runtime.allocations.take(address, kinds, error);
  runtime.device().finish_frees();
  runtime.device().require_usable();
}

cudaMemPool_t default_pool() { return reinterpret_cast<cudaMemPool_t>(&graph_bytes); }

}  // namespace

Work allocation_work(void*& address, size_t size) {
  expect(size != 0);
  const Allocation allocation = allocate(Kind::device, size);
  address = backend::pointer_to(allocation.buffer->address());
  most_graph_bytes = std::max<uint64_t>(most_graph_bytes, graph_bytes += size);
  const std::shared_ptr<void> counted(address, [size](void* gone) {
    graph_bytes -= size;
    with_graph_addresses([&](auto& all) { all.erase(gone); });
  });
  with_graph_addresses([&](auto& all) { all.insert(address); });
  return {cudaGraphNodeTypeMemAlloc, [allocation, counted](Stream& stream) {
            allocation.buffer->access(stream, CUPOLA_ACCESS_WRITE);
            Runtime::current().allocations.add(allocation);
          }};
}

Work free_work(void* address) {
  const auto allocation = Runtime::usable().allocations.holding(address);
  const bool is_live = allocation && allocation->kind == Kind::device &&
                       allocation->buffer->address() == backend::address_of(address);
  expect(is_live || with_graph_addresses([&](const auto& all) { return all.contains(address); }));
  return {cudaGraphNodeTypeMemFree, [address](Stream& stream) {
            // The buffer gives its memory back once this stream has got here.
            Runtime::current()
                .allocations.take(address, {Kind::device})
                .buffer->access(stream, CUPOLA_ACCESS_WRITE);
          }};
}

void cudaMalloc(void** address, size_t size) { allocate_into(address, Kind::device, size); }
void cudaMallocHost(void** address, size_t size) { allocate_into(address, Kind::pinned, size); }
void cudaHostAlloc(void** address, size_t size, unsigned /*flags*/) { cudaMallocHost(address, size); }

void cudaMallocManaged(void** address, size_t size, unsigned flags) {
  expect(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  allocate_into(address, Kind::managed, size);
}

void cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  expect(width <= INT32_MAX);
  given(pitch) = divide_rounding_up(width, kPitchAlignment) * kPitchAlignment;
  cudaMalloc(address, checked_multiply(*pitch, height).value_or(SIZE_MAX));
}

void cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  given(memory) = {.xsize = extent.width, .ysize = extent.height};
  cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                  checked_multiply(extent.height, extent.depth).value_or(SIZE_MAX));
}

void cudaMallocAsync(void** address, size_t size, cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  cudaStreamIsCapturing(stream, &status);
  if (status == cudaStreamCaptureStatusNone) return cudaMalloc(address, size);
  submit(stream, allocation_work(given(address), size));
}

void cudaMallocFromPoolAsync(void** address, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  expect(pool == default_pool());
  cudaMallocAsync(address, size, stream);
}

void cudaFree(void* address) { free_once_idle(address, {Kind::device, Kind::managed}); }
void cudaFreeHost(void* address) { free_once_idle(address, {Kind::pinned}); }

void cudaFreeAsync(void* address, cudaStream_t stream) {
  if (address != nullptr) submit(stream, free_work(address));
}

void cudaHostRegister(void* address, size_t size, unsigned /*flags*/) {
  Runtime& runtime = Runtime::usable();
  expect(address != nullptr && size != 0);
  expect(!runtime.allocations.overlaps(address, size), cudaErrorHostMemoryAlreadyRegistered);
  runtime.allocations.add({Kind::registered, Buffer::wrap(runtime.context, backend::address_of(address),
                                                          Type(CUPOLA_U8), size, true)});
}

void cudaHostUnregister(void* address) {
  expect(address != nullptr);
  free_once_idle(address, {Kind::registered}, cudaErrorHostMemoryNotRegistered);
}

void cudaHostGetDevicePointer(void** address, void* host, unsigned flags) {
  const auto allocation = Runtime::usable().allocations.holding(host);
  expect(flags == 0 && allocation && allocation->is_host_memory());
  given(address) = host;
}

void cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const auto allocation = Runtime::usable().allocations.holding(address);
  void* same = const_cast<void*>(address);
  if (!allocation) {
    given(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
  } else if (allocation->is_host_memory() || allocation->kind == Kind::managed) {
    given(attributes) = {allocation->is_host_memory() ? cudaMemoryTypeHost : cudaMemoryTypeManaged, 0, same,
                         same};
  } else {
    given(attributes) = {cudaMemoryTypeDevice, 0, same, nullptr};
  }
}

void cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  const backend::MemoryInfo info = Runtime::usable().device().backend().memory_info();
  if (free_bytes != nullptr) *free_bytes = info.free;
  if (total_bytes != nullptr) *total_bytes = info.total;
}

void cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  expect_device(device);
  given(pool) = default_pool();
}
void cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) { cudaDeviceGetDefaultMemPool(pool, device); }

void cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  expect_device(device);
  const bool is_most =
      attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
  given(static_cast<uint64_t*>(value)) = is_most ? most_graph_bytes : graph_bytes;
}

}  // namespace cupola::cudart
