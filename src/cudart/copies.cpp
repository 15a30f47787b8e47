// Copies and sets. Each form is a box of rows, and a plain one is a box of one row.
#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

using backend::Address;

// One side of a copy or a set.
struct Box {
  Box(const cudaPitchedPtr& memory, const cudaPos& position, const cudaExtent& extent, bool is_on_device)
      : pitch(memory.pitch),
        slice_pitch(memory.pitch * memory.ysize),
        first(backend::address_of(memory.ptr) + position.x + position.y * pitch + position.z * slice_pitch) {
    expect(position.x + extent.width <= pitch || (extent.height == 1 && extent.depth == 1),
           cudaErrorInvalidPitchValue);
    expect(extent.depth == 1 || position.y + extent.height <= memory.ysize);
    const auto allocation = Runtime::usable().allocations.holding(backend::pointer_to(first));
    is_pageable = !allocation;
    expect(memory.ptr != nullptr && !(is_on_device && is_pageable));
    if (!allocation) return;
    const auto slices = checked_multiply(extent.depth - 1, slice_pitch);
    const auto rows = checked_multiply(extent.height - 1, pitch);
    const uint64_t room = allocation->end() - first;
    expect(slices && rows && range_fits(*slices, *rows, room) &&
           range_fits(*slices + *rows, extent.width, room));
  }

  Address row(size_t y, size_t z) const { return first + y * pitch + z * slice_pitch; }

  size_t pitch;
  size_t slice_pitch;
  Address first;
  bool is_pageable;
};

bool is_empty(const cudaExtent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

void for_each_row(const cudaExtent& extent, const auto& action) {
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) action(y, z);
  }
}

struct CheckedCopy {
  explicit CheckedCopy(const cudaMemcpy3DParms& copy)
      : to(copy.dstPtr, copy.dstPos, copy.extent,
           copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice),
        from(copy.srcPtr, copy.srcPos, copy.extent,
             copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice),
        extent(copy.extent) {}

  void operator()(Stream& stream) const {
    for_each_row(extent, [&](size_t y, size_t z) {
      stream.queue().submit(backend::Copy{to.row(y, z), from.row(y, z), extent.width});
    });
  }

  Box to;
  Box from;
  cudaExtent extent;
};

Work checked_set(const cudaPitchedPtr& memory, const cudaExtent& extent, uint32_t value, uint32_t width) {
  if (is_empty(extent)) return {cudaGraphNodeTypeMemset};
  return {cudaGraphNodeTypeMemset, [=, to = Box(memory, {}, extent, true)](Stream& stream) {
            for_each_row(extent, [&](size_t y, size_t z) {
              stream.queue().submit(backend::Fill{to.row(y, z), extent.width / width, value, width});
            });
          }};
}

cudaMemcpy3DParms planar_copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind) {
  expect(width <= to_pitch && width <= from_pitch, cudaErrorInvalidPitchValue);
  return {.srcPtr = {const_cast<void*>(from), from_pitch, width, height},
          .dstPtr = {to, to_pitch, width, height},
          .extent = {width, height, 1},
          .kind = kind};
}

void* symbol_bytes(const void* symbol, size_t offset, size_t size) {
  void* address = nullptr;
  size_t whole = 0;
  cudaGetSymbolAddress(&address, symbol);
  cudaGetSymbolSize(&whole, symbol);
  expect(range_fits(offset, size, whole));
  return static_cast<std::byte*>(address) + offset;
}

}  // namespace

cudaMemcpy3DParms linear_copy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return planar_copy(to, size, from, size, size, 1, kind);
}

Work copy_work(const cudaMemcpy3DParms& copy) {
  expect(static_cast<unsigned>(copy.kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  expect(copy.srcArray == nullptr && copy.dstArray == nullptr);
  return is_empty(copy.extent) ? Work{cudaGraphNodeTypeMemcpy}
                               : Work{cudaGraphNodeTypeMemcpy, CheckedCopy(copy)};
}

Work set_work(const cudaMemsetParams& set) {
  expect(set.elementSize == 1 || set.elementSize == 2 || set.elementSize == 4);
  expect(is_aligned(backend::address_of(set.dst), set.elementSize) &&
         set.width <= SIZE_MAX / set.elementSize);
  return checked_set({set.dst, set.pitch, set.width, set.height},
                     {set.width * set.elementSize, set.height, 1}, set.value, set.elementSize);
}

void cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  Work work = copy_work(given(copy));
  cudaStreamCaptureStatus status{};
  cudaStreamIsCapturing(stream, &status);
  // A program may reuse or read pageable memory as soon as the call returns.
  if (const auto* checked = work.queue.target<CheckedCopy>();
      checked != nullptr && status == cudaStreamCaptureStatusNone &&
      (checked->to.is_pageable || checked->from.is_pageable)) {
    work.queue = [rows = *checked](Stream& target) {
      if (!rows.to.is_pageable && rows.extent.height == 1 && rows.extent.depth == 1)
        return target.queue().upload(rows.to.first, backend::pointer_to(rows.from.first), rows.extent.width);
      rows(target);
      target.synchronize();
    };
  }
  submit(stream, std::move(work));
}

void cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  submit(nullptr, copy_work(given(copy)));
  cudaStreamSynchronize(nullptr);
}

void cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaMemcpy3DParms copy = planar_copy(to, to_pitch, from, from_pitch, width, height, kind);
  cudaMemcpy3DAsync(&copy, stream);
}

void cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                  cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = planar_copy(to, to_pitch, from, from_pitch, width, height, kind);
  cudaMemcpy3D(&copy);
}

void cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}
void cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

void cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                         cudaStream_t stream) {
  expect_device(to_device);
  expect_device(from_device);
  cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}
void cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
  cudaMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr);
}

void cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  submit(stream, checked_set(to, extent, static_cast<uint8_t>(value), 1));
}
void cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  cudaMemset3DAsync({to, pitch, width, height}, value, {width, height, 1}, stream);
}
void cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  cudaMemset2DAsync(to, size, value, size, 1, stream);
}

// CUDA waits only for memory that the host can read.
void cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  cudaMemset3DAsync(to, value, extent, nullptr);
  const auto allocation = Runtime::current().allocations.holding(to.ptr);
  if (allocation && allocation->kind != Allocation::Kind::device) cudaStreamSynchronize(nullptr);
}
void cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  cudaMemset3D({to, pitch, width, height}, value, {width, height, 1});
}
void cudaMemset(void* to, int value, size_t size) { cudaMemset2D(to, size, value, size, 1); }

void cudaGetSymbolAddress(void** address, const void* symbol) {
  Runtime& runtime = Runtime::usable();
  const std::shared_ptr<Buffer> buffer = runtime.symbols->variable(symbol);
  runtime.allocations.add({Allocation::Kind::variable, buffer});
  given(address) = backend::pointer_to(buffer->address());
}

void cudaGetSymbolSize(size_t* size, const void* symbol) {
  given(size) = Runtime::usable().symbols->variable(symbol)->info().size;
}

void cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                             cudaMemcpyKind kind, cudaStream_t stream) {
  expect(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
  cudaMemcpyAsync(symbol_bytes(symbol, offset, size), from, size, kind, stream);
}

void cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                               cudaStream_t stream) {
  expect(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
  cudaMemcpyAsync(to, symbol_bytes(symbol, offset, size), size, kind, stream);
}

void cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                        cudaMemcpyKind kind) {
  cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, nullptr);
  cudaStreamSynchronize(nullptr);
}

void cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, nullptr);
  cudaStreamSynchronize(nullptr);
}

}  // namespace cupola::cudart
