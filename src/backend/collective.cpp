#include "backend/collective.h"

#include <array>

#include "backend/queue.h"
#include "base/error.h"

namespace cupola::backend {

const char* Collective::name() const {
  constexpr std::array kNames = {"all_reduce", "all_gather", "reduce_scatter",
                                 "broadcast",  "all_to_all", "exchange"};
  if (messages.size() == 1) return messages[0].is_send ? "send" : "receive";
  return kNames.at(static_cast<size_t>(kind));
}

Transport::Transport(int rank, int size, Seconds timeout, std::unique_ptr<Event> end)
    : rank_(rank), size_(size), timeout_(timeout), end_(std::move(end)) {}

Transport::~Transport() = default;

void Transport::follow(Queue& queue) { queue.record(*end_); }

void Transport::drain() noexcept {
  quietly([&] { end_->synchronize(); });
}

std::string describe_timeout(std::string_view what, Seconds timeout) {
  return concat(
      what, " timed out after ", timeout.count(),
      " s: another rank has died, is late, or makes other calls, which the checking mode would name");
}

}  // namespace cupola::backend
