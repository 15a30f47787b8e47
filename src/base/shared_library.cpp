#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include "base/error.h"

namespace cupola {
namespace {

const link_map& link_map_of(void* handle) {
  link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) fail(CUPOLA_ERROR_SYSTEM, dlerror());
  return *map;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, dlerror());
}

SharedLibrary::~SharedLibrary() {
  if (!keep_loaded_) dlclose(handle_);
}

void* SharedLibrary::find_address(const char* symbol) const { return dlsym(handle_, symbol); }

std::string SharedLibrary::path() const { return link_map_of(handle_).l_name; }

uintptr_t SharedLibrary::load_address() const { return link_map_of(handle_).l_addr; }

}  // namespace cupola
