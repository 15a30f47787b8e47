#include "capi/barrier.h"

#include <cxxabi.h>

#include <new>
#include <system_error>

#include "base/log.h"
#include "capi/last_error.h"

namespace cupola::capi {
namespace {

cupola_status report(cupola_status status, const char* message) {
  // The log comes first: its callback may make a call that fails.
  log(status == CUPOLA_ERROR_DEVICE_FAULT ? CUPOLA_LOG_ERROR : CUPOLA_LOG_DEBUG, message);
  set_last_error(message);
  return status;
}

}  // namespace

cupola_status report_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(CUPOLA_ERROR_OUT_OF_MEMORY, kOutOfMemoryMessage);
  } catch (const std::system_error& error) {
    return report(CUPOLA_ERROR_SYSTEM, error.what());
  } catch (const std::exception& error) {
    return report(CUPOLA_ERROR_INTERNAL, error.what());
  } catch (const abi::__forced_unwind&) {
    throw;  // the thread is being cancelled, and stopping that would abort
  } catch (...) {
    return report(CUPOLA_ERROR_INTERNAL, "an unknown exception");
  }
}

size_t checked_struct_size(const void* sized, std::string_view what) {
  constexpr size_t kLargest = 16384;
  const size_t size = require(static_cast<const size_t*>(sized), what);
  if (size < sizeof size || size > kLargest || size % sizeof(uint32_t) != 0) {
    fail(CUPOLA_ERROR_INVALID_VALUE, what, " has a struct_size of ", size, "; set it to the struct's size");
  }
  return size;
}

void require_unknown_part_zero(const void* sized, size_t known_size, std::string_view what) {
  const auto bytes = require_bytes(sized, checked_struct_size(sized, what), what);
  for (size_t at = known_size; at < bytes.size(); ++at) {
    if (bytes[at] == std::byte{0}) continue;
    fail(CUPOLA_ERROR_UNSUPPORTED, what, " sets a field at byte ", at,
         ", which this version of Cupola does not know");
  }
}

}  // namespace cupola::capi
