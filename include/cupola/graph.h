/* A graph is captured work that can be replayed for less than its launches cost. It keeps its buffers and
 * modules alive.
 *
 * While a stream captures, launches, copies, fills and callbacks are checked and recorded, and do not run.
 * Array operations are recorded too, and each replay computes their results anew in the same memory. To read
 * one before the first replay gives CUPOLA_ERROR_INVALID_STATE.
 * Buffers are created and released as usual. Another stream joins the capture by waiting for an event that
 * was recorded in it. A call that cannot be recorded (upload, download, query, synchronize, a replay, a wait
 * for an event from outside) gives CUPOLA_ERROR_INVALID_STATE, and the capture goes on. */
#ifndef CUPOLA_GRAPH_H
#define CUPOLA_GRAPH_H

#include <cupola/arg.h>

typedef struct cupola_graph_s* cupola_graph;

typedef struct cupola_graph_info {
  size_t struct_size;
  size_t launch_count; /* by cupola_launch */
} cupola_graph_info;

CUPOLA_API cupola_status cupola_stream_begin_capture(cupola_stream stream);

/* Ends the capture that `stream` began, for each stream that joined it too, even if the call then fails. */
CUPOLA_API cupola_status cupola_stream_end_capture(cupola_stream stream, cupola_graph* out);

/* Replays that are queued still run. */
CUPOLA_API cupola_status cupola_graph_release(cupola_graph graph);

CUPOLA_API cupola_status cupola_graph_get_info(cupola_graph graph, cupola_graph_info* info);

/* Queues all of the graph's work, as one step of `stream`. On the host, it waits for a graph that has array
   operations and uses shared memory. */
CUPOLA_API cupola_status cupola_graph_replay(cupola_stream stream, cupola_graph graph);

/* Gives a launch new arguments for later replays, checked as cupola_launch checks them. Launches count from 0
   in the order of their capture; those of array operations do not count. An array must be evaluated. */
CUPOLA_API cupola_status cupola_graph_set_args(cupola_graph graph, size_t launch_index,
                                               const cupola_arg* args, size_t arg_count);

#endif
