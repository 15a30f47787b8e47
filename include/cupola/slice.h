/* A slice is a range of a buffer, as a plain value: copy it freely, and never release it. It does not keep
 * its buffer alive, and is checked against the buffer when it is used. An output may be the input. */
#ifndef CUPOLA_SLICE_H
#define CUPOLA_SLICE_H

#include <cupola/buffer.h>

enum { CUPOLA_SLICE_READ_ONLY = 1 };

typedef struct cupola_slice {
  cupola_buffer buffer;
  uint64_t byte_offset; /* from the buffer's start */
  uint64_t count;       /* elements of `type` */
  cupola_type type;
  uint32_t flags;
  uint64_t reserved;
} cupola_slice;
CUPOLA_ASSERT_SIZE(cupola_slice, 40);

/* A writable slice of `count` elements, from element `offset`. */
CUPOLA_API cupola_status cupola_buffer_slice(cupola_buffer buffer, size_t offset, size_t count,
                                             cupola_slice* out);

/* `count` elements of `slice`, from its element `offset`. */
CUPOLA_API cupola_status cupola_slice_subslice(const cupola_slice* slice, size_t offset, size_t count,
                                               cupola_slice* out);

/* `head` gets the elements before `index`, and `tail` the rest. */
CUPOLA_API cupola_status cupola_slice_split(const cupola_slice* slice, size_t index, cupola_slice* head,
                                            cupola_slice* tail);

CUPOLA_API cupola_status cupola_slice_read_only(const cupola_slice* slice, cupola_slice* out);

/* The same bytes as elements of `type`. They must be a whole number of elements, and aligned for them. */
CUPOLA_API cupola_status cupola_slice_reinterpret(const cupola_slice* slice, cupola_type type,
                                                  cupola_slice* out);

/* The device address of the first element. See cupola_buffer_access before using it on a stream. */
CUPOLA_API cupola_status cupola_slice_get_address(const cupola_slice* slice, uint64_t* out);

/* The first element of a slice of pinned memory, for the host to use while no queued work does. */
CUPOLA_API cupola_status cupola_slice_get_host_pointer(const cupola_slice* slice, void** out);

#endif
