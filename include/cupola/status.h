#ifndef CUPOLA_STATUS_H
#define CUPOLA_STATUS_H

#include <cupola/api.h>

typedef int32_t cupola_status;
enum {
  CUPOLA_OK = 0,
  /* A null pointer, or a value that the call does not take. */
  CUPOLA_ERROR_INVALID_VALUE = 1,
  /* A null, released, forged or wrong-kind handle. */
  CUPOLA_ERROR_INVALID_HANDLE = 2,
  /* An index or range outside its object, a size that overflows, or a constant that does not fit. */
  CUPOLA_ERROR_OUT_OF_RANGE = 3,
  /* An argument of the wrong type, size or access, or the wrong number of them. */
  CUPOLA_ERROR_TYPE_MISMATCH = 4,
  /* Past a limit of the device, the kernel or Cupola. */
  CUPOLA_ERROR_LIMIT_EXCEEDED = 5,
  /* No kernel, variable, type or file has that name. */
  CUPOLA_ERROR_NOT_FOUND = 6,
  CUPOLA_ERROR_OUT_OF_MEMORY = 7,
  /* The source does not compile. The message holds the compiler's log. */
  CUPOLA_ERROR_COMPILE = 8,
  /* PTX, a cubin or a fatbin that is damaged, or is not for this device. */
  CUPOLA_ERROR_INVALID_BINARY = 9,
  CUPOLA_ERROR_NO_DEVICE = 10,
  /* The driver or a compiler is missing or too old. The message says what to install. */
  CUPOLA_ERROR_MISSING_DEPENDENCY = 11,
  /* This device or back end cannot do that. */
  CUPOLA_ERROR_UNSUPPORTED = 12,
  /* A kernel crashed, or a queued collective failed. From then on every context of that device gives this
     status; releases succeed. */
  CUPOLA_ERROR_DEVICE_FAULT = 13,
  /* The object, or the driver, was inherited through fork(). */
  CUPOLA_ERROR_FORKED = 14,
  /* Any other failure of the CUDA driver. */
  CUPOLA_ERROR_DRIVER = 15,
  /* The operating system refused a file, a process or a thread. */
  CUPOLA_ERROR_SYSTEM = 16,
  /* A bug in Cupola. */
  CUPOLA_ERROR_INTERNAL = 17,
  /* The call is not possible now: during a capture, say, or inside a stream's callback. */
  CUPOLA_ERROR_INVALID_STATE = 18,
  /* In the checking mode: a kernel has a bug, or two streams race. check.h has the findings. */
  CUPOLA_ERROR_CHECK_FAILED = 19,
  /* The ranks of a communicator did not all arrive in time, or NCCL or MPI refused a call. */
  CUPOLA_ERROR_COMMUNICATION = 20
};

/* The constant's name, such as "CUPOLA_ERROR_COMPILE", or "unknown status". Never null. */
CUPOLA_API const char* cupola_status_name(cupola_status status);

/* The message of this thread's latest failure, or "". It stays until this thread's next failure, so a
   language that moves work between threads pins its thread across the failing call and this one. */
CUPOLA_API const char* cupola_last_error(void);

#endif
