/* Sharing streams and memory with other libraries. */
#ifndef CUPOLA_INTEROP_H
#define CUPOLA_INTEROP_H

#include <cupola/event.h>
#include <cupola/graph.h>
#include <cupola/kernel.h>

/* Says that Cupola is done with what it borrowed. Runs once, inside some later Cupola call on any thread,
   with no lock held. It may be null, and never runs if the call that took it failed. */
typedef void (*cupola_release_callback)(void* user);

/* For a language whose runtime is about to shut down. Waits for the callbacks that are running, and drops
   every later one: those of streams, releases and the log, and DLPack's deleters. It cannot be undone. */
CUPOLA_API cupola_status cupola_stop_callbacks(void);

/* `native` is a CUstream or cudaStream_t of the device's primary context; null is the legacy default stream.
   Each wrapper is a stream of its own to Cupola. GPU only. */
CUPOLA_API cupola_status cupola_stream_wrap(cupola_context context, void* native,
                                            cupola_release_callback release, void* user, cupola_stream* out);

/* A buffer over memory that the device can already reach, and that is ready for use on any stream. `release`
   runs after the buffer is released and the work that uses it is done. */
CUPOLA_API cupola_status cupola_buffer_wrap(cupola_context context, uint64_t address, cupola_type type,
                                            size_t count, cupola_release_callback release, void* user,
                                            cupola_buffer* out);

/* As cupola_buffer_wrap, for ordinary host memory, which is pinned until then. */
CUPOLA_API cupola_status cupola_buffer_register(cupola_context context, void* memory, cupola_type type,
                                                size_t count, cupola_release_callback release, void* user,
                                                cupola_buffer* out);

/* The driver's handles, borrowed for as long as Cupola's lives: CUcontext, CUstream, CUevent, CUmodule,
   CUfunction and CUgraphExec. A buffer's is cupola_slice_get_address. GPU only. */
CUPOLA_API cupola_status cupola_context_get_native(cupola_context context, void** out);
CUPOLA_API cupola_status cupola_stream_get_native(cupola_stream stream, void** out);
CUPOLA_API cupola_status cupola_event_get_native(cupola_event event, void** out);
CUPOLA_API cupola_status cupola_module_get_native(cupola_module module, void** out);
CUPOLA_API cupola_status cupola_kernel_get_native(cupola_kernel kernel, void** out);
/* Cupola takes the graph as replayed from then on. Replays through this handle draw no new random numbers. */
CUPOLA_API cupola_status cupola_graph_get_native(cupola_graph graph, void** out);

#endif
