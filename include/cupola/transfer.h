/* Copies and fills, each in its stream's order. */
#ifndef CUPOLA_TRANSFER_H
#define CUPOLA_TRANSFER_H

#include <cupola/arg.h>

/* Copies `size` bytes, which must be the slice's size. Returns once `source` may be reused; the copy may
   still be running. */
CUPOLA_API cupola_status cupola_upload(cupola_stream stream, const cupola_slice* destination,
                                       const void* source, size_t size);

/* Copies `size` bytes, which must be the slice's size. Returns once they have arrived. */
CUPOLA_API cupola_status cupola_download(cupola_stream stream, void* destination, size_t size,
                                         const cupola_slice* source);

/* The slices have one type and one length, and do not overlap. Either may be pinned memory. Does not wait,
   unless both are: a GPU's driver then waits for the stream. */
CUPOLA_API cupola_status cupola_copy(cupola_stream stream, const cupola_slice* destination,
                                     const cupola_slice* source);

/* As cupola_copy, between two GPUs, with or without peer access. `stream` is on one of them. */
CUPOLA_API cupola_status cupola_copy_between_devices(cupola_stream stream, const cupola_slice* destination,
                                                     const cupola_slice* source);

/* Sets every element to `value`: a scalar of the slice's type, an untyped constant, or an element's bytes.
   On pinned memory, a value that is not one word repeated makes a GPU's driver wait for the stream. */
CUPOLA_API cupola_status cupola_fill(cupola_stream stream, const cupola_slice* destination,
                                     const cupola_arg* value);

#endif
