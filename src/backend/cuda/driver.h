#pragma once

#include <string>

#include "backend/cuda/driver_api.h"
#include "backend/dependency.h"

namespace cupola::cuda {

template <class Signature>
struct EntryPoint {
  const char* name;
  Signature* function = nullptr;
};

// The loaded and initialized driver. It stays loaded until the process ends.
struct Driver {
#define CUPOLA_CUDA_DECLARE(member, symbol, version, params) EntryPoint<Result params> member{#symbol};
  CUPOLA_CUDA_ENTRY_POINTS(CUPOLA_CUDA_DECLARE)
  CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(CUPOLA_CUDA_DECLARE)
  CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(CUPOLA_CUDA_DECLARE)
#undef CUPOLA_CUDA_DECLARE

  int version = 0;  // 12040 for 12.4
  int device_count = 0;

  // "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)"
  std::string describe(Result result) const;
};

struct DriverSearch {
  const Driver* driver = nullptr;  // null when there is no GPU
  bool installed = false;
  std::string why_no_gpu;
  backend::Dependency library;  // if it is installed
};

// Fails if a driver is there but is broken, too old, or was started before a fork.
const DriverSearch& find_driver();

}  // namespace cupola::cuda
