/* A scalar pack gathers scalars of mixed types into one kernel parameter. They are grouped by type, in the
 * order of the cupola_type constants, and keep their push order within a type. Each group is padded with
 * zeros to a multiple of 8 bytes. Passing a pack to a launch (cupola_arg_pack) does not empty it. */
#ifndef CUPOLA_PACK_H
#define CUPOLA_PACK_H

#include <cupola/arg.h>

CUPOLA_API cupola_status cupola_pack_create(cupola_pack* out);
CUPOLA_API cupola_status cupola_pack_release(cupola_pack pack);

/* `scalar` is a typed scalar. A pack holds no more than a kernel's parameters may: 32,764 bytes. */
CUPOLA_API cupola_status cupola_pack_push(cupola_pack pack, const cupola_arg* scalar);

/* `size` bytes must be a whole number of elements of `type`. */
CUPOLA_API cupola_status cupola_pack_push_bytes(cupola_pack pack, cupola_type type, const void* data,
                                                size_t size);

/* The length in 8-byte words. */
CUPOLA_API cupola_status cupola_pack_get_word_count(cupola_pack pack, size_t* out);

/* Writes the pack to `destination` and its length in bytes to `size`, then empties it. The pack keeps its
   storage, so filling it again allocates nothing. */
CUPOLA_API cupola_status cupola_pack_finish(cupola_pack pack, void* destination, size_t capacity,
                                            size_t* size);

/* Empties the pack, and keeps its storage. */
CUPOLA_API cupola_status cupola_pack_clear(cupola_pack pack);

/* CUDA source for `struct name`, which reads the present contents: one array for each type, named after it
   (`f32`, `u8`, `bool_`). A kernel takes it as `const __grid_constant__ name`. */
CUPOLA_API cupola_status cupola_pack_get_declaration(cupola_pack pack, const char* name, const char** out);

#endif
