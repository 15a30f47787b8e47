/* Whole CUDA programs, run on the CPU. */
#ifndef CUPOLA_PROGRAM_H
#define CUPOLA_PROGRAM_H

#include <cupola/check.h>
#include <cupola/module.h>

typedef void (*cupola_finding_callback)(const cupola_finding* finding, void* user);

typedef struct cupola_program {
  size_t struct_size;
  const char* const* paths; /* of its .cu, .cpp, .cc, .cxx and .c files */
  size_t path_count;
  const char* const* host_flags; /* the C++ compiler's, for the host code and the link, such as -fopenmp */
  size_t host_flag_count;
  const char* const* arguments; /* from argv[1] on */
  size_t argument_count;
  /* If this is set, the kernels are checked, and it gets each finding once. The calls come one at a time from
     Cupola's threads, until the process has run its exit handlers. The finding is good for the call. */
  cupola_finding_callback on_finding;
  void* user;
} cupola_program;

/* Builds the program, runs it on this thread, and gives what its `main` returns. `options` apply to each
   file, and may be NULL. Compilers' warnings and kernels' faults go to standard error.

   The program takes the process for its own: it may exit or crash, and its static destructors run at exit.
   So a process can run only one. Launching a kernel that needs a GPU exits with a message and the code 1. */
CUPOLA_API cupola_status cupola_program_run(const cupola_program* program,
                                            const cupola_compile_options* options, int32_t* exit_code);

#endif
