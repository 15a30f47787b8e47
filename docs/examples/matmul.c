/* C = A B, in tiles that go through shared memory. */
#include "check.h"

enum { ROWS = 200, INNER = 150, COLUMNS = 170, TILE = 16 };

static const char* const source =
    "extern \"C\" __global__ void matmul(const float* a, const float* b, float* c, int rows, int inner,\n"
    "                                   int columns) {\n"
    "  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];\n"
    "  const int x = threadIdx.x, y = threadIdx.y;\n"
    "  const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;\n"
    "  float sum = 0;\n"
    "  for (int start = 0; start < inner; start += TILE) {\n"
    "    a_tile[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;\n"
    "    b_tile[y][x] = column < columns && start + y < inner ? b[(start + y) * columns + column] : 0;\n"
    "    __syncthreads();\n"
    "    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];\n"
    "    __syncthreads();\n"
    "  }\n"
    "  if (row < rows && column < columns) c[row * columns + column] = sum;\n"
    "}\n";

static float a[ROWS][INNER], b[INNER][COLUMNS], c[ROWS][COLUMNS];

static cupola_slice to_device(cupola_stream stream, const void* matrix, size_t size) {
  cupola_buffer buffer;
  cupola_slice slice;
  check(cupola_buffer_create(stream, CUPOLA_F32, size / sizeof(float), &buffer));
  check(cupola_buffer_slice(buffer, 0, size / sizeof(float), &slice));
  check(cupola_upload(stream, &slice, matrix, size));
  return slice;
}

static size_t count_wrong(void) {
  size_t wrong = 0;
  for (int row = 0; row < ROWS; ++row) {
    for (int column = 0; column < COLUMNS; ++column) {
      float sum = 0;
      for (int k = 0; k < INNER; ++k) sum += a[row][k] * b[k][column];
      wrong += c[row][column] != sum;
    }
  }
  return wrong;
}

int main(void) {
  /* Small whole numbers, so that every sum is exact in any order. */
  for (int k = 0; k < INNER; ++k) {
    for (int row = 0; row < ROWS; ++row) a[row][k] = (float)((row * 7 + k * 3) % 11 - 5);
    for (int column = 0; column < COLUMNS; ++column) b[k][column] = (float)((k * 5 + column) % 13 - 6);
  }

  cupola_context context;
  cupola_stream stream;
  cupola_module module;
  cupola_kernel matmul;
  const char* flags[] = {"-DTILE=16"};
  const cupola_compile_options options = {.struct_size = sizeof options, .flags = flags, .flag_count = 1};
  check(cupola_context_create("auto", &context));
  check(cupola_stream_create(context, &stream));
  check(cupola_module_compile(context, source, &options, &module));
  check(cupola_module_get_kernel(module, "matmul", &matmul));

  const cupola_slice as = to_device(stream, a, sizeof a);
  const cupola_slice bs = to_device(stream, b, sizeof b);
  const cupola_slice cs = to_device(stream, c, sizeof c);
  const cupola_arg args[] = {cupola_arg_slice(as), cupola_arg_slice(bs),  cupola_arg_slice(cs),
                             cupola_arg_i32(ROWS), cupola_arg_i32(INNER), cupola_arg_i32(COLUMNS)};
  const cupola_launch_config config = {.struct_size = sizeof config,
                                       .grid = {(COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE, 1},
                                       .block = {TILE, TILE, 1}};
  check(cupola_launch(stream, matmul, &config, args, 6));
  check(cupola_download(stream, c, sizeof c, &cs));
  const int exit_code = report("matmul", context, count_wrong(), (size_t)ROWS * COLUMNS);

  /* Any order will do. */
  cupola_context_release(context);
  cupola_stream_release(stream);
  cupola_module_release(module);
  cupola_kernel_release(matmul);
  cupola_buffer_release(as.buffer);
  cupola_buffer_release(bs.buffer);
  cupola_buffer_release(cs.buffer);
  return exit_code;
}
