/* Surrounds a C block of the manual that has no main, with the names that such blocks may use. */
#include "check.h"

int main(void) {
  cupola_context context;
  cupola_stream stream;
  cupola_module kernels;
  cupola_kernel brighten;
  check(cupola_context_create("auto", &context));
  check(cupola_stream_create(context, &stream));
  check(cupola_module_compile_file(context, "kernels.cu", NULL, &kernels));
  check(cupola_module_get_kernel(kernels, "brighten", &brighten));
  const cupola_launch_config config = {.struct_size = sizeof config, .grid = {1, 1, 1}, .block = {256, 1, 1}};

  const float values[] = {1, 2, 3, 4};
  cupola_buffer buffer;
  cupola_slice pixels;
  check(cupola_buffer_create(stream, CUPOLA_F32, 4, &buffer));
  check(cupola_buffer_slice(buffer, 0, 4, &pixels));
  check(cupola_upload(stream, &pixels, values, sizeof values));
  {
#include "statements.inc"
  }
  check(cupola_stream_synchronize(stream));
  return 0;
}
