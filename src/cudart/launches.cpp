#include <algorithm>
#include <cstring>

#include "cudart/checking.h"
#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

backend::LaunchShape checked_shape(const Symbols::Function& function, dim3 grid, dim3 block,
                                   size_t shared_bytes, bool cooperative) {
  expect(grid.x != 0 && grid.y != 0 && grid.z != 0, cudaErrorInvalidConfiguration);
  expect(shared_bytes <= function.max_dynamic_shared_bytes);
  cupola_launch_config config{
      .grid = {grid.x, grid.y, grid.z}, .block = {block.x, block.y, block.z}, .shared_bytes = shared_bytes};
  backend::LaunchShape shape{};
  const auto fits = [&] { return quietly([&] { shape = function.kernel->checked_shape(config); }); };
  expect(fits(), cudaErrorInvalidConfiguration);
  config.flags = CUPOLA_LAUNCH_COOPERATIVE;
  expect(!cooperative || fits(), cudaErrorCooperativeLaunchTooLarge);
  return shape;
}

}  // namespace

Work launch_work(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                 bool cooperative) {
  const Symbols::Function& function = Runtime::usable().symbols->function(kernel);
  const backend::LaunchShape shape = checked_shape(function, grid, block, shared_bytes, cooperative);
  std::vector<std::byte> params(function.kernel->signature()->size());
  for (const ParamExtent& param : function.kernel->function().info().params) {
    std::memcpy(params.data() + param.offset, given(arguments), param.size);
    ++arguments;
  }
  auto inspection = inspection_for(*function.kernel, params);
  return {cudaGraphNodeTypeKernel, [target = function.kernel, shape, params = std::move(params),
                                    inspection = std::move(inspection)](Stream& stream) {
            target->module().note_use(stream);
            stream.queue().submit(backend::Launch{&target->function(), shape, params, inspection.get()});
          }};
}

void cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                      cudaStream_t stream) {
  submit(stream, launch_work(kernel, grid, block, arguments, shared_bytes, false));
}

void cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                 size_t shared_bytes, cudaStream_t stream) {
  submit(stream, launch_work(kernel, grid, block, arguments, shared_bytes, true));
}

void cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  const bool cooperative = std::ranges::any_of(
      std::span(given(config).attrs, config->numAttrs), [](const cudaLaunchAttribute& attribute) {
        return attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
      });
  submit(config->stream, launch_work(kernel, config->gridDim, config->blockDim, arguments,
                                     config->dynamicSmemBytes, cooperative));
}

void cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  const Symbols::Function& function = Runtime::usable().symbols->function(kernel);
  const cupola_kernel_info info = function.kernel->info();
  given(attributes) = {.sharedSizeBytes = info.static_shared_bytes,
                       .localSizeBytes = info.local_bytes,
                       .maxThreadsPerBlock = static_cast<int>(info.max_threads_per_block),
                       .numRegs = 32,  // with which an H100's registers allow a full multiprocessor
                       .ptxVersion = 90,
                       .binaryVersion = 90,
                       .maxDynamicSharedSizeBytes = static_cast<int>(function.max_dynamic_shared_bytes),
                       .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
}

void cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  Symbols::Function& function = Runtime::usable().symbols->function(kernel);
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return expect(value >= -1 && value <= 100);
  expect(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
         static_cast<size_t>(value) <= function.kernel->info().max_dynamic_shared_bytes);
  function.max_dynamic_shared_bytes = static_cast<size_t>(value);
}

// It agrees with the device's properties, and a cooperative launch of that many blocks fits.
void cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                   size_t shared_bytes) {
  const Symbols::Function& function = Runtime::usable().symbols->function(kernel);
  expect(threads > 0);
  given(blocks) = 0;
  const auto size = static_cast<size_t>(threads);
  if (size > function.kernel->info().max_threads_per_block ||
      shared_bytes > function.max_dynamic_shared_bytes)
    return;
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  *blocks = static_cast<int>(
      std::min({function.kernel->occupancy(size, shared_bytes),
                static_cast<size_t>(device.maxThreadsPerMultiProcessor / threads),
                device.sharedMemPerMultiprocessor / (shared_bytes + device.reservedSharedMemPerBlock)}));
}

}  // namespace cupola::cudart
