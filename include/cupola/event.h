/* An event marks a point in a stream's work. One that was never recorded counts as reached. */
#ifndef CUPOLA_EVENT_H
#define CUPOLA_EVENT_H

#include <cupola/stream.h>

typedef struct cupola_event_s* cupola_event;

enum { CUPOLA_EVENT_NO_TIMING = 1 /* cheaper to record, for an event that only orders work */ };

CUPOLA_API cupola_status cupola_event_create(cupola_context context, uint32_t flags, cupola_event* out);

/* Streams that wait for it still do. */
CUPOLA_API cupola_status cupola_event_release(cupola_event event);

/* Moves the event to the end of the work queued on `stream` so far. */
CUPOLA_API cupola_status cupola_stream_record_event(cupola_stream stream, cupola_event event);

/* Later work on `stream` waits for the event's latest record; the host does not. The event may be another
   GPU's. */
CUPOLA_API cupola_status cupola_stream_wait_event(cupola_stream stream, cupola_event event);

/* Sets `reached` to 1 or 0. */
CUPOLA_API cupola_status cupola_event_query(cupola_event event, int32_t* reached);
CUPOLA_API cupola_status cupola_event_synchronize(cupola_event event);

/* Waits for both events, which must have been recorded. */
CUPOLA_API cupola_status cupola_event_get_elapsed_ms(cupola_event start, cupola_event end, double* out);

#endif
