/* Runs the bundle that ship.py writes. It needs no compiler, and no NVRTC. */
#include <math.h>

#include "../check.h"

enum { ROWS = 50, COLUMNS = 300 };

static cupola_slice to_device(cupola_stream stream, const float* values, size_t count) {
  cupola_buffer buffer;
  cupola_slice slice;
  check(cupola_buffer_create(stream, CUPOLA_F32, count, &buffer));
  check(cupola_buffer_slice(buffer, 0, count, &slice));
  check(cupola_upload(stream, &slice, values, count * sizeof *values));
  return slice;
}

int main(void) {
  static float x[ROWS * COLUMNS], y[ROWS * COLUMNS], weight[COLUMNS];
  for (int i = 0; i < ROWS * COLUMNS; ++i) x[i] = i % 2 ? 7 : -1; /* whose mean square is 25 */
  for (int i = 0; i < COLUMNS; ++i) weight[i] = (float)i;

  cupola_context context;
  cupola_stream stream;
  cupola_module module;
  cupola_kernel kernel;
  check(cupola_context_create("auto", &context));
  check(cupola_stream_create(context, &stream));
  check(cupola_module_load_file(context, "rms_norm.cupola", &module));

  const int64_t rows = ROWS;
  cupola_tune_choice choice = {.struct_size = sizeof choice};
  check(cupola_module_get_choice(module, &rows, 1, &choice));
  check(cupola_module_get_kernel(module, choice.kernel, &kernel));
  const cupola_launch_config config = {
      .struct_size = sizeof config, .grid = {choice.grid[0], 1, 1}, .block = {choice.block[0], 1, 1}};

  const cupola_slice result = to_device(stream, y, (size_t)ROWS * COLUMNS);
  const cupola_arg args[] = {
      cupola_arg_slice(result), cupola_arg_slice(to_device(stream, x, (size_t)ROWS * COLUMNS)),
      cupola_arg_slice(to_device(stream, weight, COLUMNS)), cupola_arg_int(COLUMNS), cupola_arg_real(0)};
  check(cupola_launch(stream, kernel, &config, args, 5));
  check(cupola_download(stream, y, sizeof y, &result));

  size_t wrong = 0;
  for (int i = 0; i < ROWS * COLUMNS; ++i) wrong += !(fabsf(y[i] - x[i] / 5 * weight[i % COLUMNS]) < 1e-3F);
  return report("rms_norm", context, wrong, (size_t)ROWS * COLUMNS);
}
