#ifndef CUPOLA_CPP_GRAPH_HPP
#define CUPOLA_CPP_GRAPH_HPP

#include <cupola/cpp/arguments.hpp>

namespace cupola {
inline namespace cpp {

class Graph : public Handle<cupola_graph, cupola_graph_release> {
 public:
  using Handle::Handle;

  // Records what `work` queues on `stream`, and on any stream that joins it. If `work` throws, the capture
  // ends.
  template <class Work>
  static Graph capture(const Stream& stream, const Work& work) {
    check(cupola_stream_begin_capture(stream.get()));
    try {
      work();
    } catch (...) {
      cupola_graph partial = nullptr;
      cupola_stream_end_capture(stream.get(), &partial);
      cupola_graph_release(partial);
      throw;
    }
    return Graph(internal::get<cupola_graph>(cupola_stream_end_capture, stream.get()));
  }

  size_t launch_count() const {
    return internal::get_info<cupola_graph_info>(cupola_graph_get_info, get()).launch_count;
  }
  void replay(const Stream& stream) const { check(cupola_graph_replay(stream.get(), get())); }

  template <class... Args>
  void set_args(size_t launch_index, Args&&... args) {
    const auto call = [&](const cupola_arg* flat, size_t count) {
      return cupola_graph_set_args(get(), launch_index, flat, count);
    };
    internal::call_with_args(call, args...);
  }

  void* native() const { return internal::get<void*>(cupola_graph_get_native, get()); }
};

}  // namespace cpp
}  // namespace cupola

#endif
