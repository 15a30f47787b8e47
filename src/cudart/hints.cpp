// Calls that only tune a GPU. They check what they are given, and change nothing.
#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

void expect_managed(const void* address, size_t size) {
  const auto allocation = Runtime::usable().allocations.holding(address);
  expect(allocation &&
         (allocation->kind == Allocation::Kind::managed || allocation->kind == Allocation::Kind::variable) &&
         size <= allocation->end() - backend::address_of(address));
}

void expect_location(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice) expect_device(location.id);
}

}  // namespace

void cudaMemPrefetchAsync(const void* address, size_t size, cudaMemLocation location, unsigned /*flags*/,
                          cudaStream_t stream) {
  cudaStreamAttachMemAsync(stream, const_cast<void*>(address), size, 0);
  expect_location(location);
}

void cudaMemAdvise(const void* address, size_t size, cudaMemoryAdvise /*advice*/,
                   cudaMemLocation /*location*/) {
  expect_managed(address, size);
}

void cudaStreamAttachMemAsync(cudaStream_t stream, void* address, size_t size, unsigned /*flags*/) {
  Runtime::usable().stream(stream);
  expect_managed(address, size);
}

void cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void* value) {
  expect(pool != nullptr && value != nullptr);
}
void cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) { expect(pool != nullptr); }

void cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID /*attribute*/,
                            const cudaLaunchAttributeValue* value) {
  Runtime::usable().stream(stream);
  expect(value != nullptr);
}

void cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*config*/) {
  expect(Runtime::usable().symbols->image()->symbol_at(kernel) != nullptr, cudaErrorInvalidDeviceFunction);
}

void cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  Runtime::usable().execs.find(exec);
  Runtime::usable().stream(stream);
}

void cudaDeviceGraphMemTrim(int device) { expect_device(device); }
void cudaCtxResetPersistingL2Cache() { Runtime::usable(); }
void cudaDeviceSetCacheConfig(cudaFuncCache /*config*/) { Runtime::usable(); }
void cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*config*/) { Runtime::usable(); }
void cudaProfilerStart() { Runtime::usable(); }
void cudaProfilerStop() { Runtime::usable(); }

}  // namespace cupola::cudart
