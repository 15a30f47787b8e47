#include "runtime/checking/checks.h"

#include <algorithm>
#include <cstdio>

#include "runtime/buffer.h"
#include "runtime/checking/guards.h"
#include "runtime/checking/history.h"

namespace cupola::checking {
namespace {

template <class HistoryOf>
void admit(Order& order, std::span<const WorkRef> works, const HistoryOf& history_of) {
  const auto for_each_touch = [&](const auto& visit) {
    for (const WorkRef& work : works) {
      if (work == nullptr) continue;
      for (const Touch& touch : work->touches) {
        // Cupola itself orders the uses of memory that arrays are over.
        if (touch.buffer->watcher() == nullptr) visit(history_of(*touch.buffer), *work, touch);
      }
    }
  };
  const std::scoped_lock lock(order_mutex());
  for_each_touch(
      [&](History& history, const Work& work, const Touch& touch) { history.check(order, work, touch); });
  const Moment now = order.advance();
  for_each_touch(
      [&](History& history, const Work& work, const Touch& touch) { history.add(now, work, touch); });
}

// Calls `report(where)` for the first buffer whose guards were written. All are mended first.
template <class Report>
void inspect_guards(Stream& stream, const Work& work, const Report& report) {
  const Touch* culprit = nullptr;
  int64_t byte = 0;
  for (const Touch& touch : work.touches) {
    const Buffer& buffer = *touch.buffer;
    if (!buffer.has_guards()) continue;
    const auto breach = find_breach(stream.queue(), buffer.address(), buffer.info().size);
    if (!breach || culprit != nullptr) continue;
    byte = *breach;
    // Of several slices of the buffer, one that may be written, and then the nearest.
    const auto suspicion = [&](const Touch& other) {
      return std::tuple(other.buffer == touch.buffer, other.access, byte < 0 ? ~other.begin : other.end);
    };
    culprit = &*std::ranges::max_element(work.touches, {}, suspicion);
  }
  if (culprit == nullptr) return;
  report(concat(byte < 0 ? "before the start" : "past the end", " of the buffer of ", culprit->role,
                ": at byte ", byte, " of ", culprit->buffer->info().size));
}

void run_on_host(Stream& stream, backend::Launch launch, const Kernel& kernel, const Work& work) {
  stream.device().reclaimer().poll();  // so that the checker knows of all that has been released
  const auto findings = std::make_shared<std::vector<backend::Finding>>();
  const auto inspection = inspection_of(*kernel.signature(), launch.params, work.touches);
  inspection->report = [findings](std::vector<backend::Finding> found) { *findings = std::move(found); };
  launch.inspection = inspection.get();
  stream.submit(launch, kernel.name());

  // What was found before a fault may be its cause.
  std::optional<Error> fault;
  try {
    wait_for_kernel(stream, work.name);
  } catch (const Error& error) {
    fault = error;
  }
  std::vector<std::string> errors;
  for (const backend::Finding& finding : *findings) {
    const std::optional<cupola_finding> added = stream.context()->findings().add(finding);
    if (!finding.is_warning) errors.push_back(finding.describe());
    if (finding.is_warning && added) (void)std::fprintf(stderr, "cupola: %s\n", added->text);
  }
  if (fault) errors.emplace_back(fault->what());
  if (!errors.empty()) fail(fault ? fault->status() : CUPOLA_ERROR_CHECK_FAILED, join(errors, "\n"));
}

}  // namespace

void admit(Stream& stream, std::span<const WorkRef> works) {
  admit(stream.timeline()->order(), works, [](Buffer& buffer) -> History& { return buffer.history(); });
}

void check_steps(std::span<const Step> steps) {
  // Each step carries on the line of one that it comes after, so there are about as many lines as streams.
  struct Place {
    Order* line = nullptr;  // null once another step has carried it on
    Order end{true};
  };
  std::deque<Order> lines;
  std::vector<Place> places(steps.size());
  std::map<const Buffer*, History> histories;
  for (size_t index = 0; index < steps.size(); ++index) {
    const std::vector<size_t>& after = steps[index].after;
    const auto open = std::ranges::find_if(after, [&](size_t step) { return places[step].line != nullptr; });
    Order& line =
        open != after.end() ? *std::exchange(places[*open].line, nullptr) : lines.emplace_back(true);
    for (const size_t step : after) line.come_after(places[step].end);
    admit(line, {&steps[index].work, 1}, [&](Buffer& buffer) -> History& { return histories[&buffer]; });
    places[index].line = &line;
    places[index].end.move_to(line);
  }
}

void wait_for_kernel(Stream& stream, std::string_view name) {
  try {
    stream.queue().synchronize();
  } catch (const Error& error) {
    fail(error.status(), name, ": ", error.what());
  }
}

void run_kernel(Stream& stream, backend::Launch launch, const Kernel& kernel, const Work& work) {
  if (!stream.device().is_gpu()) return run_on_host(stream, launch, kernel, work);
  // Nothing runs now on a stream that its owner captures.
  const bool runs = !stream.queue().captured_by_owner();
  if (runs) {
    inspect_guards(stream, work, [&](const std::string& where) {
      fail(CUPOLA_ERROR_CHECK_FAILED, work.name,
           " was not launched: earlier work, through a raw address, wrote ", where);
    });
  }
  stream.submit(launch, kernel.name());
  if (!runs) return;
  wait_for_kernel(stream, work.name);
  inspect_guards(stream, work, [&](const std::string& where) {
    fail(CUPOLA_ERROR_CHECK_FAILED, work.name, " wrote ", where);
  });
}

}  // namespace cupola::checking
