#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include "base/error.h"

namespace cupola {

SharedLibrary::SharedLibrary(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, dlerror());
}

SharedLibrary::~SharedLibrary() {
  if (!keep_loaded_) dlclose(handle_);
}

void* SharedLibrary::find_address(const char* symbol) const { return dlsym(handle_, symbol); }

uintptr_t SharedLibrary::load_address() const {
  link_map* map = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) fail(CUPOLA_ERROR_SYSTEM, dlerror());
  return map->l_addr;
}

}  // namespace cupola
