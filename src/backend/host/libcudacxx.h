// Stand-ins for <cuda/std/...>, which give the names of `std`. They serve device code that needs nothing
// else, and any code where libcu++ is not installed.
#pragma once

#include "backend/compiler.h"

namespace cupola::host {

bool may_need_libcudacxx(const backend::CompileRequest& request);
void write_libcudacxx_stand_ins(const std::string& folder);

}  // namespace cupola::host
