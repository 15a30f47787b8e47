/* A kernel over a buffer of the program's own structs, one chunk at a time: 256-bit numbers are doubled. */
#include <string.h>

#include "check.h"

enum { COUNT = 10000, CHUNK = 4096, THREADS = 128 };

typedef struct {
  uint64_t limbs[4]; /* the least significant first */
} U256;

static const char* const source =
    "struct U256 { unsigned long long limbs[4]; };\n"
    "__global__ void twice(U256* numbers, size_t count) {\n"
    "  size_t i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (i >= count) return;\n"
    "  unsigned long long* limbs = numbers[i].limbs;\n"
    "  for (int k = 3; k >= 0; --k) limbs[k] = limbs[k] << 1 | (k > 0 ? limbs[k - 1] >> 63 : 0);\n"
    "}\n";

static U256 add(U256 a, U256 b) {
  uint64_t carry = 0;
  for (int k = 0; k < 4; ++k) {
    const uint64_t sum = a.limbs[k] + b.limbs[k] + carry;
    carry = carry ? sum <= a.limbs[k] : sum < a.limbs[k];
    a.limbs[k] = sum;
  }
  return a;
}

static U256 numbers[COUNT], doubled[COUNT];

int main(void) {
  for (uint64_t i = 0; i < COUNT; ++i) {
    for (uint64_t k = 0; k < 4; ++k) numbers[i].limbs[k] = (4 * i + k) * 0x9e3779b97f4a7c15;
  }

  cupola_context context;
  cupola_stream stream;
  cupola_module module;
  cupola_kernel twice;
  check(cupola_context_create("auto", &context));
  check(cupola_stream_create(context, &stream));
  check(cupola_module_compile(context, source, NULL, &module));
  check(cupola_module_get_kernel(module, "twice", &twice));

  /* Buffers, slices and chunks count whole elements of an opaque type. */
  cupola_type u256;
  cupola_buffer buffer;
  cupola_slice all;
  check(cupola_type_opaque(sizeof(U256), sizeof(uint64_t), &u256));
  check(cupola_buffer_create(stream, u256, COUNT, &buffer));
  check(cupola_buffer_slice(buffer, 0, COUNT, &all));
  check(cupola_upload(stream, &all, numbers, sizeof numbers));

  cupola_chunks chunks;
  cupola_slice chunk;
  check(cupola_slice_chunks(&all, CHUNK, &chunks));
  while (cupola_chunks_next(&chunks, &chunk) == CUPOLA_OK && chunk.count > 0) {
    const cupola_arg args[] = {cupola_arg_slice(chunk), cupola_arg_uint(chunk.count)};
    const cupola_launch_config config = {.struct_size = sizeof config,
                                         .grid = {(chunk.count + THREADS - 1) / THREADS, 1, 1},
                                         .block = {THREADS, 1, 1}};
    check(cupola_launch(stream, twice, &config, args, 2));
  }
  check(cupola_download(stream, doubled, sizeof doubled, &all));

  size_t wrong = 0;
  for (int i = 0; i < COUNT; ++i) {
    const U256 expected = add(numbers[i], numbers[i]);
    wrong += memcmp(&doubled[i], &expected, sizeof expected) != 0;
  }
  const int exit_code = report("chunks", context, wrong, COUNT);

  cupola_buffer_release(buffer);
  cupola_kernel_release(twice);
  cupola_module_release(module);
  cupola_stream_release(stream);
  cupola_context_release(context);
  return exit_code;
}
