/* Cupola prints nothing unless asked: by CUPOLA_LOG=debug (or info, warning, error), or by these calls. */
#ifndef CUPOLA_LOG_H
#define CUPOLA_LOG_H

#include <cupola/status.h>

typedef int32_t cupola_log_level;
enum {
  CUPOLA_LOG_OFF = 0,
  CUPOLA_LOG_ERROR = 1,   /* device faults */
  CUPOLA_LOG_WARNING = 2, /* trouble that Cupola worked around */
  CUPOLA_LOG_INFO = 3,    /* which device, driver and compiler were chosen */
  CUPOLA_LOG_DEBUG = 4    /* each compile, and each refused call */
};

/* Runs on the thread that logs, on several at once if they do, with no Cupola lock held. It may call
   Cupola; what those calls would log is dropped. `message` lives for the call. */
typedef void (*cupola_log_callback)(cupola_log_level level, const char* message, void* user);

/* The default is CUPOLA_LOG's level; without it, WARNING while a callback is set and OFF otherwise. */
CUPOLA_API cupola_status cupola_log_set_level(cupola_log_level level);

/* Sends messages to `callback`, or to standard error when it is null. A message that another thread is
   already delivering still reaches the previous callback. */
CUPOLA_API cupola_status cupola_log_set_callback(cupola_log_callback callback, void* user);

#endif
