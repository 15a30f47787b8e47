/* Finds the fastest of a kernel's variants, by timing each on the caller's own arguments.
 *
 * A shape is one to three formulas with commas between them, such as "TILE, TILE / 4". A formula is made of
 * whole numbers and parameters' names, with +, * and /. Outside a block's own shape it may also have
 * blockDim.x, blockDim.y and blockDim.z. */
#ifndef CUPOLA_TUNE_H
#define CUPOLA_TUNE_H

#include <cupola/launch.h>

/* A name in the kernel's template arguments, or else a macro. */
typedef struct cupola_tune_parameter {
  const char* name;
  const char* values; /* with commas between them: "16, 32" or "float2, float4" */
} cupola_tune_parameter;
CUPOLA_ASSERT_SIZE(cupola_tune_parameter, 16);

enum {
  CUPOLA_TUNE_QUIET = 1, /* no progress and no table on standard error */
  CUPOLA_TUNE_AGAIN = 2  /* even if the kernel cache has a choice */
};

/* Each combination of the parameters' values and a block is a candidate. */
typedef struct cupola_tune_options {
  size_t struct_size;
  const char* kernel; /* "matmul", or "matmul<TILE>" */
  const cupola_tune_parameter* parameters;
  size_t parameter_count;
  const char* const* blocks; /* shapes; default: "256", "32", "64", "128", "512" and "1024" */
  size_t block_count;
  const char* per_block;    /* how much of the size one block covers, as a shape; default: the block's */
  const char* shared_bytes; /* dynamic shared memory, as a formula; default: 0 */
  const char* key;          /* calls with one key share a choice; default: the size */
  /* How far a float may be from the first candidate's, relative to its size plus that of the average one.
     Default: the square root of the type's epsilon. With a negative one they must be equal. */
  double tolerance;
  uint64_t flags;
} cupola_tune_options;

/* Gives a module of the best candidate. `size` is what the grid must cover, in one to three dimensions.
   A candidate is left out if it does not compile or fit, or if it writes other values than the first one that
   runs. The memory of `args` is left as it was, for which the device needs room for a copy of what may be
   written. A kernel must reach all memory through slices, arrays or tensor maps. It waits for the stream. */
CUPOLA_API cupola_status cupola_module_tune(cupola_stream stream, const char* source,
                                            const cupola_compile_options* options,
                                            const cupola_tune_options* candidates, const int64_t* size,
                                            size_t rank, const cupola_arg* args, size_t arg_count,
                                            cupola_module* out);
CUPOLA_API cupola_status cupola_module_tune_file(cupola_stream stream, const char* path,
                                                 const cupola_compile_options* options,
                                                 const cupola_tune_options* candidates, const int64_t* size,
                                                 size_t rank, const cupola_arg* args, size_t arg_count,
                                                 cupola_module* out);

/* The texts live as long as the module's handle. */
typedef struct cupola_tune_choice {
  size_t struct_size;
  const char* kernel; /* for cupola_module_get_kernel */
  const char* values; /* "TILE=32, STEPS=2", or "" */
  const char* table;  /* each candidate's time, or why it was left out; "" for a bundle's module */
  size_t grid[3];
  size_t block[3];
  size_t shared_bytes;
} cupola_tune_choice;

/* How to launch a tuned module's kernel over `size`, which need not be the one that it was tuned for. Any
   other module gives CUPOLA_ERROR_NOT_FOUND. */
CUPOLA_API cupola_status cupola_module_get_choice(cupola_module module, const int64_t* size, size_t rank,
                                                  cupola_tune_choice* choice);

#endif
