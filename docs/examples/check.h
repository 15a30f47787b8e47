/* What the examples share. */
#ifndef CUPOLA_EXAMPLES_CHECK_H
#define CUPOLA_EXAMPLES_CHECK_H

#include <cupola/cupola.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(cupola_status status) {
  if (status == CUPOLA_OK) return;
  fprintf(stderr, "%s: %s\n", cupola_status_name(status), cupola_last_error());
  exit(EXIT_FAILURE);
}

/* Prints the verdict, and returns the exit code. */
static inline int report(const char* example, cupola_context context, size_t wrong, size_t count) {
  cupola_device_info device = {.struct_size = sizeof device};
  check(cupola_context_get_device_info(context, &device));
  printf("%s on %s (%s): %zu of %zu results match the CPU's\n", example, device.id, device.name,
         count - wrong, count);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
