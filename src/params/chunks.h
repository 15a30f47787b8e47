#pragma once

#include <cupola/chunks.h>

namespace cupola {

// A function with no chunk to give returns a zeroed slice.
cupola_chunks make_chunks(const cupola_slice& slice, uint64_t length);
uint64_t chunk_count(const cupola_chunks& chunks);
cupola_slice chunk_at(const cupola_chunks& chunks, uint64_t index);
cupola_slice last_chunk(const cupola_chunks& chunks);

void skip_chunks(cupola_chunks& chunks, uint64_t n);
void skip_chunks_back(cupola_chunks& chunks, uint64_t n);
cupola_slice next_chunk(cupola_chunks& chunks);
cupola_slice next_chunk_back(cupola_chunks& chunks);

}  // namespace cupola
