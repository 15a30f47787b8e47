#include "capi/last_error.h"

#include <pthread.h>

#include <cstdlib>
#include <cstring>

namespace cupola::capi {
namespace {

// Not a thread_local std::string, which would be destroyed before calls from other destructors.
constinit thread_local const char* message_of_thread = "";
constinit pthread_key_t owner_key{};
constinit bool has_key = false;

[[gnu::constructor]] void create_key() {
  const auto destroy = [](void* copy) {
    message_of_thread = "";
    std::free(copy);
  };
  has_key = pthread_key_create(&owner_key, destroy) == 0;
}

}  // namespace

void set_last_error(const char* message) noexcept {
  message_of_thread = kOutOfMemoryMessage;
  if (!has_key) return;
  void* previous = pthread_getspecific(owner_key);
  char* copy = strdup(message);
  if (copy == nullptr || pthread_setspecific(owner_key, copy) != 0) return std::free(copy);
  std::free(previous);
  message_of_thread = copy;
}

const char* last_error() noexcept { return message_of_thread; }

}  // namespace cupola::capi
