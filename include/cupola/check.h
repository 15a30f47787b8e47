/* What the checking mode has found in kernels on the host. A launch with a finding that is no warning gives
 * CUPOLA_ERROR_CHECK_FAILED, whose message is the findings' text. The context carries on. */
#ifndef CUPOLA_CHECK_H
#define CUPOLA_CHECK_H

#include <cupola/context.h>

typedef int32_t cupola_finding_kind;
enum {
  CUPOLA_FINDING_DATA_RACE = 1,
  CUPOLA_FINDING_BAD_ACCESS = 2,
  CUPOLA_FINDING_UNINITIALIZED_READ = 3,
  CUPOLA_FINDING_BARRIER = 4,
  CUPOLA_FINDING_WARP_OPERATION = 5,
  CUPOLA_FINDING_ARITHMETIC = 6,
  CUPOLA_FINDING_LIMIT = 7
};

/* One thread at one line. A warning is about the line alone, and has zeros for the thread and the block. */
typedef struct cupola_finding_place {
  const char* action; /* such as "write" */
  const char* file;
  const char* source; /* the text of the line, or empty */
  uint64_t line;      /* from 1 */
  uint32_t thread[3];
  uint32_t block[3];
} cupola_finding_place;

/* No pointer is NULL, and all are good until the context is released. */
typedef struct cupola_finding {
  size_t struct_size;
  cupola_finding_kind kind;
  int32_t is_warning;  /* undefined, yet common in working code: it fails nothing */
  const char* kernel;  /* its signature */
  const char* summary; /* such as "data race on shared `tile[33]`" */
  const char* memory;  /* such as "shared `tile[33]`", or empty */
  const char* text;    /* the whole report */
  size_t place_count;
  cupola_finding_place places[2];
} cupola_finding;

/* Such as "data_race". NULL for a number that is no kind. */
CUPOLA_API const char* cupola_finding_kind_name(cupola_finding_kind kind);

/* Those of the launches on this context's streams, in the order found. Each is listed once, however many
   threads and launches repeat it. */
CUPOLA_API cupola_status cupola_context_get_finding_count(cupola_context context, size_t* out);
CUPOLA_API cupola_status cupola_context_get_finding(cupola_context context, size_t index,
                                                    cupola_finding* finding);

#endif
