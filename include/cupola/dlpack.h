/* Sharing arrays with other libraries through DLPack 1.x, with no copy. DLPack's own header defines the
 * struct, and may be included before or after this one.
 *
 * Operations on shared memory run at once (array.h). On the host they also finish before they return, since
 * other libraries know of no streams there. */
#ifndef CUPOLA_DLPACK_H
#define CUPOLA_DLPACK_H

#include <cupola/array.h>

struct DLManagedTensorVersioned;
struct DLManagedTensor;

/* Evaluates the array, and makes later work on `stream` wait for it: wrap the consumer's stream, and pass
   that. The consumer calls the tensor's deleter once, on any thread, and the array is shared until then.
   On a GPU the deleter never waits: a later call frees the memory. */
CUPOLA_API cupola_status cupola_array_to_dlpack(cupola_stream stream, cupola_array array,
                                                struct DLManagedTensorVersioned** out);

/* The tensor is on the stream's device or in pinned memory, and is ready in the stream's order. On success
   Cupola owns it, and calls its deleter as it would a cupola_release_callback. */
CUPOLA_API cupola_status cupola_array_from_dlpack(cupola_stream stream,
                                                  struct DLManagedTensorVersioned* tensor, cupola_array* out);

/* The same, for libraries from before DLPack 1.0. That cannot mark a tensor read-only, or hold the floats of
   fewer than 8 bits, so such arrays are refused. */
CUPOLA_API cupola_status cupola_array_to_dlpack_unversioned(cupola_stream stream, cupola_array array,
                                                            struct DLManagedTensor** out);
CUPOLA_API cupola_status cupola_array_from_dlpack_unversioned(cupola_stream stream,
                                                              struct DLManagedTensor* tensor,
                                                              cupola_array* out);

#endif
