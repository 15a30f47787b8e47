#include "params/chunks.h"

#include <algorithm>

#include "base/error.h"
#include "params/slice.h"

namespace cupola {
namespace {

// Where chunk `index` starts, or the end if there is none. No product here can pass the slice's count.
uint64_t start_of(const cupola_chunks& chunks, uint64_t index) {
  return index < chunk_count(chunks) ? index * chunks.length : chunks.rest.count;
}

}  // namespace

cupola_chunks make_chunks(const cupola_slice& slice, uint64_t length) {
  const cupola_chunks chunks{.rest = slice, .length = length};
  if (chunk_count(chunks) > 0) chunk_at(chunks, 0);  // refuses a length that splits a packed pair
  return chunks;
}

uint64_t chunk_count(const cupola_chunks& chunks) {
  if (chunks.length == 0) fail(CUPOLA_ERROR_INVALID_VALUE, "a chunk's length cannot be zero");
  if ((chunks.reserved[0] | chunks.reserved[1]) != 0) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "the chunk iterator has a reserved word that is not zero");
  }
  size_in_bytes(chunks.rest);
  return divide_rounding_up(chunks.rest.count, chunks.length);
}

cupola_slice chunk_at(const cupola_chunks& chunks, uint64_t index) {
  const uint64_t count = chunk_count(chunks);
  if (index >= count) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "there is no chunk at index ", index, " of ", count_of(count, "chunk"));
  }
  const uint64_t start = index * chunks.length;
  return subslice(chunks.rest, start, std::min(chunks.length, chunks.rest.count - start));
}

cupola_slice last_chunk(const cupola_chunks& chunks) {
  const uint64_t count = chunk_count(chunks);
  return count > 0 ? chunk_at(chunks, count - 1) : cupola_slice{};
}

void skip_chunks(cupola_chunks& chunks, uint64_t n) {
  chunks.rest = split_slice(chunks.rest, start_of(chunks, n)).second;
}

void skip_chunks_back(cupola_chunks& chunks, uint64_t n) {
  const uint64_t count = chunk_count(chunks);
  chunks.rest = split_slice(chunks.rest, start_of(chunks, count - std::min(n, count))).first;
}

cupola_slice next_chunk(cupola_chunks& chunks) {
  const cupola_slice chunk = chunk_count(chunks) > 0 ? chunk_at(chunks, 0) : cupola_slice{};
  skip_chunks(chunks, 1);
  return chunk;
}

cupola_slice next_chunk_back(cupola_chunks& chunks) {
  const cupola_slice chunk = last_chunk(chunks);
  skip_chunks_back(chunks, 1);
  return chunk;
}

}  // namespace cupola
