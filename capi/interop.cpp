#include <cupola/interop.h>

#include "capi/barrier.h"
#include "runtime/buffer.h"
#include "runtime/event.h"
#include "runtime/graph.h"

using namespace cupola;
using namespace cupola::capi;

namespace {

template <class T>
T::Handle publish_borrower(const std::shared_ptr<T>& object, cupola_release_callback release, void* user) {
  const typename T::Handle handle = publish(object);
  object->release_notice().set(release, user);
  return handle;
}

template <class T>
cupola_status get_native(typename T::Handle handle, void** out) {
  return produce(out, [&] { return lookup<T>(handle)->native(); });
}

}  // namespace

cupola_status cupola_stop_callbacks(void) {
  return guarded([] { CallbackGate::close(); });
}

cupola_status cupola_stream_wrap(cupola_context context, void* native, cupola_release_callback release,
                                 void* user, cupola_stream* out) {
  return produce(out, [&] {
    return publish_borrower(Stream::wrap(lookup<Context>(context).share(), native), release, user);
  });
}

cupola_status cupola_buffer_wrap(cupola_context context, uint64_t address, cupola_type type, size_t count,
                                 cupola_release_callback release, void* user, cupola_buffer* out) {
  return produce(out, [&] {
    return publish_borrower(Buffer::wrap(lookup<Context>(context).share(), address, Type(type), count, false),
                            release, user);
  });
}

cupola_status cupola_buffer_register(cupola_context context, void* memory, cupola_type type, size_t count,
                                     cupola_release_callback release, void* user, cupola_buffer* out) {
  return produce(out, [&] {
    const backend::Address address = backend::address_of(memory);
    return publish_borrower(Buffer::wrap(lookup<Context>(context).share(), address, Type(type), count, true),
                            release, user);
  });
}

cupola_status cupola_context_get_native(cupola_context context, void** out) {
  return get_native<Context>(context, out);
}
cupola_status cupola_stream_get_native(cupola_stream stream, void** out) {
  return get_native<Stream>(stream, out);
}
cupola_status cupola_event_get_native(cupola_event event, void** out) {
  return get_native<Event>(event, out);
}
cupola_status cupola_module_get_native(cupola_module module, void** out) {
  return get_native<Module>(module, out);
}
cupola_status cupola_kernel_get_native(cupola_kernel kernel, void** out) {
  return get_native<Kernel>(kernel, out);
}
cupola_status cupola_graph_get_native(cupola_graph graph, void** out) {
  return get_native<Graph>(graph, out);
}
