#include <cupola/log.h>
#include <cupola/status.h>
#include <cupola/version.h>

#include "base/log.h"
#include "capi/barrier.h"
#include "capi/last_error.h"

using namespace cupola;
using namespace cupola::capi;

#define CUPOLA_TEXT(token) #token
#define CUPOLA_VERSION_TEXT(major, minor, patch) \
  CUPOLA_TEXT(major) "." CUPOLA_TEXT(minor) "." CUPOLA_TEXT(patch)

const char* cupola_version() {
  return CUPOLA_VERSION_TEXT(CUPOLA_VERSION_MAJOR, CUPOLA_VERSION_MINOR, CUPOLA_VERSION_PATCH);
}

int32_t cupola_abi_version() { return CUPOLA_ABI_VERSION; }

const char* cupola_status_name(cupola_status status) {
#define CUPOLA_NAME(constant) \
  case constant: return #constant
  switch (status) {
    CUPOLA_NAME(CUPOLA_OK);
    CUPOLA_NAME(CUPOLA_ERROR_INVALID_VALUE);
    CUPOLA_NAME(CUPOLA_ERROR_INVALID_HANDLE);
    CUPOLA_NAME(CUPOLA_ERROR_OUT_OF_RANGE);
    CUPOLA_NAME(CUPOLA_ERROR_TYPE_MISMATCH);
    CUPOLA_NAME(CUPOLA_ERROR_LIMIT_EXCEEDED);
    CUPOLA_NAME(CUPOLA_ERROR_NOT_FOUND);
    CUPOLA_NAME(CUPOLA_ERROR_OUT_OF_MEMORY);
    CUPOLA_NAME(CUPOLA_ERROR_COMPILE);
    CUPOLA_NAME(CUPOLA_ERROR_INVALID_BINARY);
    CUPOLA_NAME(CUPOLA_ERROR_NO_DEVICE);
    CUPOLA_NAME(CUPOLA_ERROR_MISSING_DEPENDENCY);
    CUPOLA_NAME(CUPOLA_ERROR_UNSUPPORTED);
    CUPOLA_NAME(CUPOLA_ERROR_DEVICE_FAULT);
    CUPOLA_NAME(CUPOLA_ERROR_FORKED);
    CUPOLA_NAME(CUPOLA_ERROR_DRIVER);
    CUPOLA_NAME(CUPOLA_ERROR_SYSTEM);
    CUPOLA_NAME(CUPOLA_ERROR_INTERNAL);
    CUPOLA_NAME(CUPOLA_ERROR_INVALID_STATE);
    CUPOLA_NAME(CUPOLA_ERROR_CHECK_FAILED);
    CUPOLA_NAME(CUPOLA_ERROR_COMMUNICATION);
    default: return "unknown status";
  }
}

const char* cupola_last_error() { return last_error(); }

cupola_status cupola_log_set_level(cupola_log_level level) {
  return guarded([&] { set_log_level(level); });
}

cupola_status cupola_log_set_callback(cupola_log_callback callback, void* user) {
  return guarded([&] { set_log_callback(callback, user); });
}
