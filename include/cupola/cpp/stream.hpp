#ifndef CUPOLA_CPP_STREAM_HPP
#define CUPOLA_CPP_STREAM_HPP

#include <cupola/cpp/handle.hpp>
#include <string>

namespace cupola {
inline namespace cpp {

class Context : public Handle<cupola_context, cupola_context_release> {
 public:
  explicit Context(cupola_context adopted) noexcept : Handle(adopted) {}
  explicit Context(const std::string& device = "auto")
      : Handle(internal::get<cupola_context>(cupola_context_create, device.c_str())) {}

  cupola_device_info device() const {
    return internal::get_info<cupola_device_info>(cupola_context_get_device_info, get());
  }
  cupola_context_stats stats() const {
    return internal::get_info<cupola_context_stats>(cupola_context_get_stats, get());
  }
  cupola_memory_stats memory() const {
    return internal::get_info<cupola_memory_stats>(cupola_context_get_memory_stats, get());
  }
  void set_memory_limit(size_t bytes) const { check(cupola_context_set_memory_limit(get(), bytes)); }
  void trim(size_t bytes_to_keep = 0) const { check(cupola_context_trim(get(), bytes_to_keep)); }
};

class Event : public Handle<cupola_event, cupola_event_release> {
 public:
  using Handle::Handle;
  explicit Event(const Context& context, uint32_t flags = 0)
      : Handle(internal::get<cupola_event>(cupola_event_create, context.get(), flags)) {}

  bool reached() const { return internal::get<int32_t>(cupola_event_query, get()) != 0; }
  void synchronize() const { check(cupola_event_synchronize(get())); }
  double milliseconds_since(const Event& start) const {
    return internal::get<double>(cupola_event_get_elapsed_ms, start.get(), get());
  }
};

class Stream : public Handle<cupola_stream, cupola_stream_release> {
 public:
  using Handle::Handle;
  explicit Stream(const Context& context, int32_t priority = 0)
      : Handle(internal::get<cupola_stream>(cupola_stream_create_with_priority, context.get(), priority)) {}

  bool idle() const { return internal::get<int32_t>(cupola_stream_query, get()) != 0; }
  void synchronize() const { check(cupola_stream_synchronize(get())); }
  void record(const Event& event) const { check(cupola_stream_record_event(get(), event.get())); }
  void wait(const Event& event) const { check(cupola_stream_wait_event(get(), event.get())); }
};

}  // namespace cpp
}  // namespace cupola

#endif
