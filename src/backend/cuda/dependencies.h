// Each loads the library that the first GPU would use, and fails with what to install if there is none.
#pragma once

#include "backend/dependency.h"

namespace cupola::cuda {

backend::Dependency driver_dependency();
backend::Dependency nvrtc_dependency();
backend::Dependency cublas_dependency();

}  // namespace cupola::cuda
