/* Uses the library with the headers' types alone: nothing is linked, and it is closed before the exit. */
#include <cupola/cupola.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void* library;

static void* find(const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol != NULL) return symbol;
  fprintf(stderr, "%s\n", dlerror());
  exit(EXIT_FAILURE);
}

#define FIND(name) ((__typeof__(name)*)find(#name))
#define CALL(name, ...) check(FIND(name)(__VA_ARGS__))

static void check(cupola_status status) {
  if (status == CUPOLA_OK) return;
  fprintf(stderr, "%s\n", FIND(cupola_last_error)());
  exit(EXIT_FAILURE);
}

int main(void) {
  library = dlopen("libcupola.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return EXIT_FAILURE;
  }
  cupola_context context;
  cupola_stream stream;
  cupola_module module;
  cupola_kernel kernel;
  cupola_buffer buffer;
  cupola_slice slice;
  CALL(cupola_context_create, "auto", &context);
  CALL(cupola_stream_create, context, &stream);
  CALL(cupola_module_compile, context,
       "__global__ void k(int* p, int a) { p[threadIdx.x] = a * threadIdx.x; }", NULL, &module);
  CALL(cupola_module_get_kernel, module, "k", &kernel);
  CALL(cupola_buffer_create, stream, CUPOLA_I32, 3, &buffer);
  CALL(cupola_buffer_slice, buffer, 0, 3, &slice);

  const cupola_arg args[] = {cupola_arg_slice(slice), cupola_arg_i32(7)};
  const cupola_launch_config config = {.struct_size = sizeof config, .grid = {1, 1, 1}, .block = {3, 1, 1}};
  int results[3];
  CALL(cupola_launch, stream, kernel, &config, args, 2);
  CALL(cupola_download, stream, results, sizeof results, &slice);
  printf("%d %d %d\n", results[0], results[1], results[2]);

  CALL(cupola_launch, stream, kernel, &config, args, 2);
  return dlclose(library);
}
