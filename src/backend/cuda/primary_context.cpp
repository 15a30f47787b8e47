#include "backend/cuda/primary_context.h"

#include "base/error.h"

namespace cupola::cuda {
namespace {

cupola_status status_for(Result result) {
  switch (result) {
    case kOutOfMemory: return CUPOLA_ERROR_OUT_OF_MEMORY;
    case kNotSupported: return CUPOLA_ERROR_UNSUPPORTED;
    case kCaptureUnsupported:
    case kCaptureInvalidated: return CUPOLA_ERROR_INVALID_STATE;
    case kLaunchOutOfResources:
    case kCooperativeLaunchTooLarge:
    case kInvalidClusterSize: return CUPOLA_ERROR_LIMIT_EXCEEDED;
    // After one of these the driver refuses all further work in the process.
    case kEccUncorrectable:
    case kNvlinkUncorrectable:
    case kContained:
    case kIllegalAddress:
    case kLaunchTimeout:
    case kAssert:
    case kHardwareStackError:
    case kIllegalInstruction:
    case kMisalignedAddress:
    case kInvalidAddressSpace:
    case kInvalidPc:
    case kLaunchFailed:
    case kTensorMemoryLeak:
    case kMpsClientTerminated:
    case kExternalDevice: return CUPOLA_ERROR_DEVICE_FAULT;
    default: return CUPOLA_ERROR_DRIVER;
  }
}

}  // namespace

PrimaryContext::PrimaryContext(const Driver& driver, int device, backend::FaultLatch& faults)
    : driver_(driver), faults_(faults), device_(device) {
  check(driver.primary_context_retain.function(&handle_, device), driver.primary_context_retain.name);
}

void PrimaryContext::raise(Result result, const char* call_name) const {
  const cupola_status status = status_for(result);
  if (status != CUPOLA_ERROR_DEVICE_FAULT) fail(status, call_name, " failed: ", driver_.describe(result));
  faults_.trip(driver_.describe(result));
  faults_.raise();
}

void PrimaryContext::refuse_missing(const char* call_name) {
  fail(CUPOLA_ERROR_UNSUPPORTED, "this needs ", call_name, ", which the installed CUDA driver does not have");
}

}  // namespace cupola::cuda
