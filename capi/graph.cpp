#include <cupola/graph.h>

#include "capi/barrier.h"
#include "runtime/graph.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_stream_begin_capture(cupola_stream stream) {
  return guarded([&] { lookup<Stream>(stream)->begin_capture(); });
}

cupola_status cupola_stream_end_capture(cupola_stream stream, cupola_graph* out) {
  return produce(out, [&] { return publish(Graph::end_capture(*lookup<Stream>(stream))); });
}

cupola_status cupola_graph_release(cupola_graph graph) { return release_handle<Graph>(graph); }

cupola_status cupola_graph_get_info(cupola_graph graph, cupola_graph_info* info) {
  return produce_struct(info, [&] { return lookup<Graph>(graph)->info(); });
}

cupola_status cupola_graph_replay(cupola_stream stream, cupola_graph graph) {
  return guarded([&] { lookup<Graph>(graph)->replay(*lookup<Stream>(stream)); });
}

cupola_status cupola_graph_set_args(cupola_graph graph, size_t launch_index, const cupola_arg* args,
                                    size_t arg_count) {
  return guarded(
      [&] { lookup<Graph>(graph)->set_args(launch_index, require_array(args, arg_count, "args")); });
}
