#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

constexpr int kRuntimeVersion = 13000;

// The host's own limits, and for the rest those of an H100, whose code it runs.
cudaDeviceProp properties_of(const cupola_device_info& host) {
  cudaDeviceProp device{};
  copy_text(device.name, host.name);
  device.major = 9;
  device.multiProcessorCount = host.multiprocessor_count;
  device.warpSize = static_cast<int>(host.warp_size);
  device.clockRate = device.memoryClockRate = 1'000'000;  // in kHz: clock() counts nanoseconds
  device.singleToDoublePrecisionPerfRatio = 2;
  device.maxThreadsPerBlock = static_cast<int>(host.max_threads_per_block);
  for (size_t axis = 0; axis < 3; ++axis) {
    device.maxThreadsDim[axis] = static_cast<int>(host.max_block[axis]);
    device.maxGridSize[axis] = static_cast<int>(host.max_grid[axis]);
  }
  device.maxThreadsPerMultiProcessor = 2048;
  device.maxBlocksPerMultiProcessor = 32;
  device.regsPerBlock = device.regsPerMultiprocessor = 64 << 10;

  device.totalGlobalMem = host.total_memory;
  device.totalConstMem = 64 << 10;
  device.memPitch = INT32_MAX;
  device.sharedMemPerBlock = kDefaultSharedBytes;
  device.sharedMemPerBlockOptin = host.max_shared_bytes;
  device.reservedSharedMemPerBlock = 1024;
  device.sharedMemPerMultiprocessor = device.sharedMemPerBlockOptin + device.reservedSharedMemPerBlock;
  device.memoryBusWidth = 128;
  device.l2CacheSize = 50 << 20;
  device.persistingL2CacheMaxSize = 30 << 20;
  device.accessPolicyMaxWindowSize = 128 << 20;
  device.textureAlignment = 512;
  device.texturePitchAlignment = 32;

  device.globalL1CacheSupported = device.localL1CacheSupported = 1;
  device.canMapHostMemory = device.unifiedAddressing = device.managedMemory = device.concurrentManagedAccess =
      1;
  device.canUseHostPointerForRegisteredMem = device.hostRegisterSupported = device.memoryPoolsSupported = 1;
  device.hostNativeAtomicSupported = 1;
  device.deviceOverlap = device.concurrentKernels = device.streamPrioritiesSupported =
      device.cooperativeLaunch = 1;
  device.asyncEngineCount = 2;
  return device;
}

std::atomic<size_t>& limit_of(cudaLimit limit) {
  auto& limits = Runtime::usable().limits;
  expect(static_cast<size_t>(limit) < limits.size(), cudaErrorUnsupportedLimit);
  return limits.at(limit);
}

}  // namespace

void cudaDriverGetVersion(int* version) { given(version) = kRuntimeVersion; }
void cudaRuntimeGetVersion(int* version) { given(version) = kRuntimeVersion; }

void cudaGetDeviceCount(int* count) { given(count) = 1; }
void cudaGetDevice(int* device) { given(device) = 0; }
void cudaSetDevice(int device) { expect_device(device); }
void cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { given(device) = 0; }

void cudaGetDeviceFlags(unsigned* flags) { given(flags) = Runtime::current().device_flags; }
void cudaSetDeviceFlags(unsigned flags) { Runtime::current().device_flags = flags | cudaDeviceMapHost; }

void cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  expect_device(device);
  given(properties) = properties_of(Runtime::current().device().info());
}

void cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, device);
  const auto give = [&](auto member) { given(value) = static_cast<int>(member); };
  switch (attribute) {
#define CUPOLA_DEVICE_ATTRIBUTE(name, code, member) \
  case name: return give(properties.member);
#include "compile/runtime_headers/cupola/runtime/attributes.inc"
#undef CUPOLA_DEVICE_ATTRIBUTE
  }
  throw Refusal(cudaErrorInvalidValue);
}

void cudaDeviceGetLimit(size_t* value, cudaLimit limit) { given(value) = limit_of(limit); }
void cudaDeviceSetLimit(cudaLimit limit, size_t value) { limit_of(limit) = value; }

// The one device is no peer of itself.
void cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  expect_device(device);
  expect_device(peer);
  given(can) = 0;
}
void cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int /*device*/,
                               int /*peer*/) {
  throw Refusal(cudaErrorInvalidDevice);
}
void cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { throw Refusal(cudaErrorInvalidDevice); }
void cudaDeviceDisablePeerAccess(int /*peer*/) { throw Refusal(cudaErrorInvalidDevice); }

void cudaDeviceSynchronize() {
  require_outside_callback();
  Runtime& runtime = Runtime::current();
  for (const auto& stream : runtime.streams.all()) expect_no_capture(runtime, stream->point);
  // This also waits for the streams that were destroyed with work left.
  runtime.device().finish_frees();
  runtime.device().require_usable();
}

void cudaDeviceReset() { Runtime::reset(); }

}  // namespace cupola::cudart
