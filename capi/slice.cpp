#include <cupola/chunks.h>
#include <cupola/slice.h>

#include "capi/barrier.h"
#include "params/chunks.h"
#include "runtime/buffer.h"

using namespace cupola;
using namespace cupola::capi;

namespace {

Pinned<Buffer> buffer_of(const cupola_slice* slice) { return lookup<Buffer>(require(slice, "slice").buffer); }

}  // namespace

cupola_status cupola_buffer_slice(cupola_buffer buffer, size_t offset, size_t count, cupola_slice* out) {
  return produce(out, [&] { return subslice(lookup<Buffer>(buffer)->whole(buffer), offset, count); });
}

cupola_status cupola_slice_subslice(const cupola_slice* slice, size_t offset, size_t count,
                                    cupola_slice* out) {
  return produce(out, [&] { return subslice(require(slice, "slice"), offset, count); });
}

cupola_status cupola_slice_split(const cupola_slice* slice, size_t index, cupola_slice* head,
                                 cupola_slice* tail) {
  return produce(head, tail, [&] { return split_slice(require(slice, "slice"), index); });
}

cupola_status cupola_slice_read_only(const cupola_slice* slice, cupola_slice* out) {
  return produce(out, [&] { return read_only(require(slice, "slice")); });
}

cupola_status cupola_slice_reinterpret(const cupola_slice* slice, cupola_type type, cupola_slice* out) {
  return produce(out, [&] {
    const backend::Address address = buffer_of(slice)->locate(*slice);
    return reinterpret(*slice, address, Type(type));
  });
}

cupola_status cupola_slice_get_address(const cupola_slice* slice, uint64_t* out) {
  return produce(out, [&] { return buffer_of(slice)->locate(*slice); });
}

cupola_status cupola_slice_get_host_pointer(const cupola_slice* slice, void** out) {
  return produce(out, [&] { return buffer_of(slice)->host_pointer(*slice); });
}

cupola_status cupola_slice_chunks(const cupola_slice* slice, size_t length, cupola_chunks* out) {
  return produce(out, [&] { return make_chunks(require(slice, "slice"), length); });
}

cupola_status cupola_chunks_next(cupola_chunks* chunks, cupola_slice* out) {
  return produce(out, [&] { return next_chunk(require(chunks, "chunks")); });
}

cupola_status cupola_chunks_next_back(cupola_chunks* chunks, cupola_slice* out) {
  return produce(out, [&] { return next_chunk_back(require(chunks, "chunks")); });
}

cupola_status cupola_chunks_skip(cupola_chunks* chunks, size_t n) {
  return guarded([&] { skip_chunks(require(chunks, "chunks"), n); });
}

cupola_status cupola_chunks_skip_back(cupola_chunks* chunks, size_t n) {
  return guarded([&] { skip_chunks_back(require(chunks, "chunks"), n); });
}

cupola_status cupola_chunks_count(const cupola_chunks* chunks, size_t* out) {
  return produce(out, [&] { return chunk_count(require(chunks, "chunks")); });
}

cupola_status cupola_chunks_last(const cupola_chunks* chunks, cupola_slice* out) {
  return produce(out, [&] { return last_chunk(require(chunks, "chunks")); });
}

cupola_status cupola_chunks_at(const cupola_chunks* chunks, size_t index, cupola_slice* out) {
  return produce(out, [&] { return chunk_at(require(chunks, "chunks"), index); });
}
