#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "base/error.h"
#include "base/file.h"

namespace cupola {
namespace {

const link_map& link_map_of(void* handle) {
  link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) fail(CUPOLA_ERROR_SYSTEM, dlerror());
  return *map;
}

// The loader gives one handle for one path, and descriptor numbers come round again. So each load spells its
// path differently, with a serial number in binary as "/" and "./".
std::string unique_path_to(const FileDescriptor& file) {
  static constinit std::atomic<uint64_t> loads = 0;
  std::array<char, 32> self{};  // not "self" itself, which a debugger would read as its own
  const bool named = readlink("/proc/self", self.data(), self.size() - 1) > 0;
  std::string path = concat("/proc/", named ? self.data() : "self", "/fd/");
  for (uint64_t serial = ++loads; serial != 0; serial /= 2) path += serial % 2 != 0 ? "./" : "/";
  return concat(path, file.get());
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, dlerror());
}

SharedLibrary SharedLibrary::from_image(std::string_view image) {
  const FileDescriptor file(memfd_create("cupola-module", MFD_CLOEXEC), "cannot create a file in memory");
  file.write_all(image);
  try {
    return SharedLibrary(unique_path_to(file));
  } catch (const Error& error) {
    fail(CUPOLA_ERROR_SYSTEM, "cannot load the compiled code: ", error.what());
  }
}

SharedLibrary::~SharedLibrary() {
  if (!keep_loaded_) dlclose(handle_);
}

void* SharedLibrary::find_address(const char* symbol) const { return dlsym(handle_, symbol); }

std::string SharedLibrary::path() const { return link_map_of(handle_).l_name; }

uintptr_t SharedLibrary::load_address() const { return link_map_of(handle_).l_addr; }

}  // namespace cupola
