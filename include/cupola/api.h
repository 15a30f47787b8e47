/* Conventions that every Cupola header follows.
 *
 * Errors     A call returns a cupola_status (status.h). A refused call zeroes its outputs and leaves its
 *            objects as they were.
 * Ownership  Inputs are borrowed only for the call. Each handle that a call returns is released once, in
 *            any order and on any thread: an object keeps alive what it needs, and so does queued work.
 *            Releasing NULL does nothing. A returned string lives as long as its handle.
 * Order      A call that queues work takes its stream first. Outputs come last, but a copy names its
 *            destination before its source.
 * Threads    Every function may be called from any thread, on any object, at any time.
 * Structs    Set `struct_size` to the struct's size and zero the rest: zero is each field's default. A
 *            shorter struct works, and so does a longer one whose unknown part is zero. Structs without
 *            `struct_size` never change size, and their `reserved` words must be zero. */
#ifndef CUPOLA_API_H
#define CUPOLA_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CUPOLA_API extern "C" __attribute__((visibility("default")))
#else
#define CUPOLA_API extern __attribute__((visibility("default")))
#endif

/* C99 has no static assertion; a negative array size stands in. */
#define CUPOLA_ASSERT_SIZE(type, size) typedef char type##_has_a_fixed_size[sizeof(type) == (size) ? 1 : -1]

#endif
