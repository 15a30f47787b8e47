#include <cupola/event.h>
#include <cupola/stream.h>

#include "capi/barrier.h"
#include "runtime/event.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_stream_create(cupola_context context, cupola_stream* out) {
  return cupola_stream_create_with_priority(context, 0, out);
}

cupola_status cupola_stream_create_with_priority(cupola_context context, int32_t priority,
                                                 cupola_stream* out) {
  return produce(out, [&] { return publish(Stream::create(lookup<Context>(context).share(), priority)); });
}

cupola_status cupola_stream_release(cupola_stream stream) { return release_handle<Stream>(stream); }

cupola_status cupola_stream_query(cupola_stream stream, int32_t* idle) {
  return produce(idle, [&] { return lookup<Stream>(stream)->idle(); });
}

cupola_status cupola_stream_synchronize(cupola_stream stream) {
  return guarded([&] { lookup<Stream>(stream)->synchronize(); });
}

cupola_status cupola_stream_add_callback(cupola_stream stream, cupola_stream_callback callback, void* user) {
  return guarded([&] { lookup<Stream>(stream)->add_callback(callback, user); });
}

cupola_status cupola_event_create(cupola_context context, uint32_t flags, cupola_event* out) {
  return produce(out, [&] { return publish(Event::create(*lookup<Context>(context), flags)); });
}

cupola_status cupola_event_release(cupola_event event) { return release_handle<Event>(event); }

cupola_status cupola_stream_record_event(cupola_stream stream, cupola_event event) {
  return guarded([&] { lookup<Event>(event)->record(*lookup<Stream>(stream)); });
}

cupola_status cupola_stream_wait_event(cupola_stream stream, cupola_event event) {
  return guarded([&] { lookup<Event>(event)->hold_up(*lookup<Stream>(stream)); });
}

cupola_status cupola_event_query(cupola_event event, int32_t* reached) {
  return produce(reached, [&] { return lookup<Event>(event)->reached(); });
}

cupola_status cupola_event_synchronize(cupola_event event) {
  return guarded([&] { lookup<Event>(event)->synchronize(); });
}

cupola_status cupola_event_get_elapsed_ms(cupola_event start, cupola_event end, double* out) {
  return produce(out, [&] { return lookup<Event>(end)->milliseconds_since(*lookup<Event>(start)); });
}
