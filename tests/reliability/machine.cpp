#include "reliability/machine.h"

#include <sys/stat.h>

#include <thread>

#include "support/support.h"

namespace cupola::test {

void choose_fake_gpu() {
  static const std::string nvrtc =
      save(new_folder() + "/libnvrtc.so.13.90", contents_of(built_file("backend/cuda/libfake-nvrtc.so")));
  setenv("CUPOLA_CUDA_DRIVER", built_file("backend/cuda/libfake-cuda.so").c_str(), 1);
  setenv("CUPOLA_NVRTC", nvrtc.c_str(), 1);
  setenv("CUPOLA_CUBLASLT", "none", 1);
}

cupola_status load_module(cupola_context context, bool from_source, cupola_module* out) {
  constexpr std::string_view kPtx =
      ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry add(.param .u64 p, .param .u32 n) { "
      "ret; }";
  if (!from_source) return cupola_module_load(context, kPtx.data(), kPtx.size(), out);

  constexpr const char* kSource = R"(
    #include "span.h"
    __device__ T* target;
    extern "C" __global__ void add(T* values, int amount) { atomicAdd(&values[threadIdx.x], amount); }
    template <int N> __global__ void mirror(Span span) {
      __shared__ T staged[N];
      staged[threadIdx.x] = span.first[threadIdx.x];
      __syncthreads();
      target[threadIdx.x] = staged[span.count - 1 - threadIdx.x];
    })";
  const char* flag = "-DCOUNT=int";
  const char* instantiation = "mirror<4>";
  const cupola_type_binding type = {"T", CUPOLA_I32, CUPOLA_USE_ATOMIC_ADD};
  const cupola_header header = {"span.h", "struct Span { const T* first; COUNT count; };"};
  const cupola_compile_options options = {.struct_size = sizeof options,
                                          .flags = &flag,
                                          .flag_count = 1,
                                          .instantiations = &instantiation,
                                          .instantiation_count = 1,
                                          .types = &type,
                                          .type_count = 1,
                                          .headers = &header,
                                          .header_count = 1};
  return cupola_module_compile(context, kSource, &options, out);
}

size_t count_threads() {
  struct stat tasks{};
  stat("/proc/self/task", &tasks);
  return tasks.st_nlink - 2;
}

void await_threads(size_t count) {
  for (int tries = 0; tries < 100'000 && count_threads() > count; ++tries)
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

}  // namespace cupola::test
