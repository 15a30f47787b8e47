// What fits in memory when each operation runs at once must fit when it is pending too. The difference is the
// inputs that no array holds any more, and that pending work keeps alive.
#pragma once

#include "array/launch/session.h"

namespace cupola::array {

template <class Action>
bool fits_in_memory(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.status() != CUPOLA_ERROR_OUT_OF_MEMORY) throw;
    return false;
  }
}

// Call it while handling the error with which `attempt` ran out of memory. It frees such inputs and calls
// `attempt` again, or else rethrows.
void free_memory_and_retry(Session& session, const std::function<void()>& attempt);

template <class Attempt>
void with_memory_freed_if_needed(Session& session, const Attempt& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    if (error.status() != CUPOLA_ERROR_OUT_OF_MEMORY) throw;
    free_memory_and_retry(session, attempt);
  }
}

}  // namespace cupola::array
