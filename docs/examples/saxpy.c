/* y = a * x + y, on the first GPU or else on the CPU. */
#include "check.h"

enum { N = 1000000 };

static const char* const source =
    "__global__ void saxpy(float a, const float* x, float* y, int n) {\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (i < n) y[i] = a * x[i] + y[i];\n"
    "}\n";

static float host_x[N], host_y[N];

int main(void) {
  for (int i = 0; i < N; ++i) {
    host_x[i] = (float)i;
    host_y[i] = 1.0f;
  }

  cupola_context context;
  cupola_stream stream;
  cupola_module module;
  cupola_kernel saxpy;
  check(cupola_context_create("auto", &context));
  check(cupola_stream_create(context, &stream));
  check(cupola_module_compile(context, source, NULL, &module));
  check(cupola_module_get_kernel(module, "saxpy", &saxpy));

  cupola_buffer x, y;
  cupola_slice xs, ys;
  check(cupola_buffer_create(stream, CUPOLA_F32, N, &x));
  check(cupola_buffer_create(stream, CUPOLA_F32, N, &y));
  check(cupola_buffer_slice(x, 0, N, &xs));
  check(cupola_buffer_slice(y, 0, N, &ys));
  check(cupola_upload(stream, &xs, host_x, sizeof host_x));
  check(cupola_upload(stream, &ys, host_y, sizeof host_y));

  cupola_arg args[] = {cupola_arg_f32(2.0f), cupola_arg_slice(xs), cupola_arg_slice(ys), cupola_arg_i32(N)};
  cupola_launch_config config = {
      .struct_size = sizeof config, .grid = {(N + 255) / 256, 1, 1}, .block = {256, 1, 1}};
  check(cupola_launch(stream, saxpy, &config, args, 4));
  check(cupola_download(stream, host_y, sizeof host_y, &ys));

  size_t wrong = 0;
  for (int i = 0; i < N; ++i) wrong += host_y[i] != 2.0f * host_x[i] + 1.0f;
  const int exit_code = report("saxpy", context, wrong, N);

  /* A slip is refused before anything runs. */
  args[0] = cupola_arg_f64(2.0);
  if (cupola_launch(stream, saxpy, &config, args, 4) != CUPOLA_OK)
    printf("  and a wrong launch is refused: %s\n", cupola_last_error());

  cupola_buffer_release(x);
  cupola_buffer_release(y);
  cupola_kernel_release(saxpy);
  cupola_module_release(module);
  cupola_stream_release(stream);
  cupola_context_release(context);
  return exit_code;
}
