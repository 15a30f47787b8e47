#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <span>

#include "base/error.h"
#include "base/file.h"

// The linker's name for the first bytes of the file that this code is in. Its notes are among them.
extern "C" [[gnu::visibility("hidden")]] const char own_file[] __asm__("__ehdr_start");

namespace cupola {
namespace {

const link_map& link_map_of(void* handle) {
  link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) fail(CUPOLA_ERROR_SYSTEM, dlerror());
  return *map;
}

// The addresses that the segments of this type span, in the library that was loaded at `base`.
SharedLibrary::Range span_of_segments(uintptr_t base, ElfW(Word) type) {
  struct Search {
    uintptr_t base;
    ElfW(Word) type;
    SharedLibrary::Range found;
  } search{base, type};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    auto& [wanted_base, wanted_type, found] = *static_cast<Search*>(data);
    if (object->dlpi_addr != wanted_base) return 0;
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != wanted_type) continue;
      found = {wanted_base, segment.p_vaddr + segment.p_memsz};
      if (wanted_type != PT_TLS) continue;
      const auto copy = reinterpret_cast<uintptr_t>(object->dlpi_tls_data);
      found = {copy, copy != 0 ? segment.p_memsz : 0};
    }
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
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

void* SharedLibrary::require_address(const std::string& symbol) const {
  if (void* address = find_address(symbol.c_str())) return address;
  fail(CUPOLA_ERROR_MISSING_DEPENDENCY, path(), " has no ", symbol);
}

void* SharedLibrary::require_variable(const char* symbol) const {
  void* programs = dlsym(RTLD_DEFAULT, symbol);
  return programs != nullptr ? programs : require_address(symbol);
}

std::string SharedLibrary::path() const { return link_map_of(handle_).l_name; }

uintptr_t SharedLibrary::load_address() const { return link_map_of(handle_).l_addr; }

SharedLibrary::Range SharedLibrary::extent() const { return span_of_segments(load_address(), PT_LOAD); }

SharedLibrary::Range SharedLibrary::thread_storage() const {
  return span_of_segments(load_address(), PT_TLS);
}

std::vector<std::string> loaded_libraries(std::string_view prefix) {
  struct Search {
    std::string_view prefix;
    std::vector<std::string> paths;
  } search{prefix};
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* state) {
    Search& own = *static_cast<Search*>(state);
    quietly([&] {
      if (file_name_of(library->dlpi_name).starts_with(own.prefix))
        own.paths.emplace_back(library->dlpi_name);
    });
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.paths;
}

std::string this_build() {
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(own_file);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(own_file + header.e_phoff);
  std::string notes;
  for (const ElfW(Phdr) & segment : std::span(segments, header.e_phnum)) {
    if (segment.p_type == PT_NOTE) notes.append(own_file + segment.p_offset, segment.p_filesz);
  }
  return notes;
}

}  // namespace cupola
