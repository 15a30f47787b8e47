#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace cupola {

void fail_with_errno(int error_number, std::string_view what) {
  cupola_status status = CUPOLA_ERROR_SYSTEM;
  if (error_number == ENOENT) status = CUPOLA_ERROR_NOT_FOUND;
  if (error_number == ENOMEM) status = CUPOLA_ERROR_OUT_OF_MEMORY;
  fail(status, what, ": ", std::generic_category().message(error_number));
}

}  // namespace cupola
