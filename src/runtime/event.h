#pragma once

#include <cupola/event.h>

#include "runtime/stream.h"

namespace cupola {

class Event : Immovable {
 public:
  using Handle = cupola_event;
  static constexpr HandleKind kHandleKind = HandleKind::event;

  static std::shared_ptr<Event> create(const Context& context, uint32_t flags);
  Event(Device& device, bool timed)
      : device_(device),
        timed_(timed),
        event_(device.backend().create_event(timed)),
        order_(device.is_checking()) {}

  void record(Stream& stream);
  void hold_up(Stream& stream);

  bool reached();
  void synchronize();
  double milliseconds_since(Event& start);

  // Its owner may record it from now on.
  void* native();

 private:
  std::optional<CapturePoint> capture_point();
  void require_outside_capture();

  Device& device_;
  const bool timed_;
  const std::unique_ptr<backend::Event> event_;
  checking::Order order_;
  std::atomic<bool> recorded_ = false;

  std::mutex mutex_;
  std::optional<CapturePoint> captured_;  // when its latest record was in a capture
};

}  // namespace cupola
