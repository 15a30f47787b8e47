/* An iterator over a slice in pieces of one length, the last one shorter. It is a plain value that may be
 * copied, and every call takes constant time for any `n`. Chunks never overlap, and are read-only when
 * the slice is. Calls that change one iterator must not run at the same time.
 *
 * A chunk is never empty, so a call with none left to give succeeds and zeroes `out`:
 *
 *   while (cupola_chunks_next(&chunks, &chunk) == CUPOLA_OK && chunk.count > 0) ... */
#ifndef CUPOLA_CHUNKS_H
#define CUPOLA_CHUNKS_H

#include <cupola/slice.h>

typedef struct cupola_chunks {
  cupola_slice rest; /* the elements not yet given */
  uint64_t length;   /* of a full chunk */
  uint64_t reserved[2];
} cupola_chunks;
CUPOLA_ASSERT_SIZE(cupola_chunks, 64);

/* `length` is in elements, and is not zero. */
CUPOLA_API cupola_status cupola_slice_chunks(const cupola_slice* slice, size_t length, cupola_chunks* out);

/* Takes a chunk from the front, or from the back. */
CUPOLA_API cupola_status cupola_chunks_next(cupola_chunks* chunks, cupola_slice* out);
CUPOLA_API cupola_status cupola_chunks_next_back(cupola_chunks* chunks, cupola_slice* out);

/* Drops `n` chunks, or all that remain, from the front or from the back. */
CUPOLA_API cupola_status cupola_chunks_skip(cupola_chunks* chunks, size_t n);
CUPOLA_API cupola_status cupola_chunks_skip_back(cupola_chunks* chunks, size_t n);

/* These three look at the chunks that remain, and take none. An `index` past them is an error. */
CUPOLA_API cupola_status cupola_chunks_count(const cupola_chunks* chunks, size_t* out);
CUPOLA_API cupola_status cupola_chunks_last(const cupola_chunks* chunks, cupola_slice* out);
CUPOLA_API cupola_status cupola_chunks_at(const cupola_chunks* chunks, size_t index, cupola_slice* out);

#endif
