#include <cupola/cache.h>
#include <cupola/dependency.h>

#include "capi/barrier.h"
#include "compile/compile.h"
#include "runtime/devices.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_dependency_get_info(cupola_dependency dependency, cupola_dependency_info* info) {
  return produce_struct(info, [&] { return describe_dependency(dependency); });
}

cupola_status cupola_cache_get_info(cupola_cache_info* info) { return produce_struct(info, describe_cache); }

cupola_status cupola_cache_clear() { return guarded(clear_cache); }
