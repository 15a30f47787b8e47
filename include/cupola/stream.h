/* Work on one stream runs in order, and in the background on both back ends. */
#ifndef CUPOLA_STREAM_H
#define CUPOLA_STREAM_H

#include <cupola/context.h>

typedef struct cupola_stream_s* cupola_stream;

CUPOLA_API cupola_status cupola_stream_create(cupola_context context, cupola_stream* out);

/* On a GPU, a lower number runs sooner. The default is 0, and a number outside the device's range is clamped.
 */
CUPOLA_API cupola_status cupola_stream_create_with_priority(cupola_context context, int32_t priority,
                                                            cupola_stream* out);

/* Does not wait. Queued work still runs. */
CUPOLA_API cupola_status cupola_stream_release(cupola_stream stream);

/* Sets `idle` to 1 when all queued work has finished, else to 0. */
CUPOLA_API cupola_status cupola_stream_query(cupola_stream stream, int32_t* idle);

/* Waits for the work queued so far. */
CUPOLA_API cupola_status cupola_stream_synchronize(cupola_stream stream);

/* Runs on a thread of the driver's or Cupola's, and holds up its stream until it returns. Inside it a release
   is deferred, and a call that needs a device gives CUPOLA_ERROR_INVALID_STATE. */
typedef void (*cupola_stream_callback)(void* user);

/* Calls `callback` after the work queued so far, unless the device faults first. */
CUPOLA_API cupola_status cupola_stream_add_callback(cupola_stream stream, cupola_stream_callback callback,
                                                    void* user);

#endif
