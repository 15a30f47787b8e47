#ifndef CUPOLA_CPP_STREAM_HPP
#define CUPOLA_CPP_STREAM_HPP

#include <cupola/cpp/handle.hpp>
#include <string>
#include <vector>

namespace cupola {
inline namespace cpp {

class Context : public Handle<cupola_context, cupola_context_release> {
 public:
  explicit Context(cupola_context adopted) noexcept : Handle(adopted) {}
  explicit Context(const std::string& device = "auto")
      : Handle(internal::get<cupola_context>(cupola_context_create, device.c_str())) {}
  // In the checking mode, whatever CUPOLA_CHECK says.
  static Context checking(const std::string& device = "auto") {
    const cupola_context_options options = {sizeof options, 1};
    return Context(
        internal::get<cupola_context>(cupola_context_create_with_options, device.c_str(), &options));
  }

  bool is_checking() const { return internal::get<int32_t>(cupola_context_is_checking, get()) != 0; }
  std::vector<cupola_finding> findings() const {
    std::vector<cupola_finding> all(internal::get<size_t>(cupola_context_get_finding_count, get()));
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = internal::get_info<cupola_finding>(cupola_context_get_finding, get(), i);
    return all;
  }

  cupola_device_info device() const {
    return internal::get_info<cupola_device_info>(cupola_context_get_device_info, get());
  }
  cupola_context_stats stats() const {
    return internal::get_info<cupola_context_stats>(cupola_context_get_stats, get());
  }
  cupola_memory_stats memory_stats() const {
    return internal::get_info<cupola_memory_stats>(cupola_context_get_memory_stats, get());
  }
  void set_memory_limit(size_t bytes) const { check(cupola_context_set_memory_limit(get(), bytes)); }
  void trim(size_t bytes_to_keep = 0) const { check(cupola_context_trim(get(), bytes_to_keep)); }

  bool can_access_peer(const Context& peer) const {
    return internal::get<int32_t>(cupola_context_can_access_peer, get(), peer.get()) != 0;
  }
  void enable_peer_access(const Context& peer) const {
    check(cupola_context_enable_peer_access(get(), peer.get()));
  }

  bool fusion() const { return internal::get<int32_t>(cupola_context_get_fusion, get()) != 0; }
  void set_fusion(bool enabled) const { check(cupola_context_set_fusion(get(), enabled)); }

  void* native() const { return internal::get<void*>(cupola_context_get_native, get()); }
};

class Event : public Handle<cupola_event, cupola_event_release> {
 public:
  using Handle::Handle;
  explicit Event(const Context& context, uint32_t flags = 0)
      : Handle(internal::get<cupola_event>(cupola_event_create, context.get(), flags)) {}

  bool query() const { return internal::get<int32_t>(cupola_event_query, get()) != 0; }
  void synchronize() const { check(cupola_event_synchronize(get())); }
  double elapsed_ms(const Event& end) const {
    return internal::get<double>(cupola_event_get_elapsed_ms, get(), end.get());
  }

  void* native() const { return internal::get<void*>(cupola_event_get_native, get()); }
};

// Shared, since arrays keep their stream.
class Stream : public SharedHandle<cupola_stream, cupola_stream_release> {
 public:
  using SharedHandle::SharedHandle;
  explicit Stream(const Context& context, int32_t priority = 0)
      : SharedHandle(
            internal::get<cupola_stream>(cupola_stream_create_with_priority, context.get(), priority)) {}

  static Stream wrap(const Context& context, void* native, cupola_release_callback on_release = nullptr,
                     void* user = nullptr) {
    return Stream(internal::get<cupola_stream>(cupola_stream_wrap, context.get(), native, on_release, user));
  }

  bool query() const { return internal::get<int32_t>(cupola_stream_query, get()) != 0; }
  void synchronize() const { check(cupola_stream_synchronize(get())); }
  void record(const Event& event) const { check(cupola_stream_record_event(get(), event.get())); }
  void wait(const Event& event) const { check(cupola_stream_wait_event(get(), event.get())); }

  // Borrows `callback`, which must not throw, since a graph may call it any number of times.
  template <class Callback>
  void add_callback(Callback& callback) const {
    const cupola_stream_callback call = [](void* user) noexcept { (*static_cast<Callback*>(user))(); };
    check(cupola_stream_add_callback(get(), call, const_cast<void*>(static_cast<const void*>(&callback))));
  }
  template <class Callback>
  void add_callback(const Callback&& temporary) const = delete;

  void* native() const { return internal::get<void*>(cupola_stream_get_native, get()); }
};

}  // namespace cpp
}  // namespace cupola

#endif
