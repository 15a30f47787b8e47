#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/immovable.h"

namespace cupola {

class SharedLibrary : Immovable {
 public:
  // Fails with the loader's own message.
  explicit SharedLibrary(const std::string& path);
  // A copy of its own, from the bytes of a file.
  static SharedLibrary from_image(std::string_view image);
  ~SharedLibrary();

  // Null if the library has no such symbol.
  template <class Pointer>
  Pointer find(const char* symbol) const {
    return reinterpret_cast<Pointer>(find_address(symbol));
  }

  // These two fail if it has none.
  template <class Pointer>
  Pointer require(const std::string& symbol) const {
    return reinterpret_cast<Pointer>(require_address(symbol));
  }
  template <class Pointer>
  void resolve(Pointer& pointer, const std::string& symbol) const {
    pointer = require<Pointer>(symbol);
  }

  // A program that names one of a library's variables has the copy that both use.
  void* require_variable(const char* symbol) const;

  // Where the loader found it.
  std::string path() const;
  // What the loader added to the addresses in the file.
  uintptr_t load_address() const;

  struct Range {
    uintptr_t start = 0;
    size_t size = 0;
  };
  // From its first segment to its last.
  Range extent() const;
  // The calling thread's copy of its thread-local variables. It is empty until that thread has used one.
  Range thread_storage() const;

  // For a library that starts threads or registers exit handlers, and so is not safe to unload.
  void keep_loaded() { keep_loaded_ = true; }

 private:
  void* find_address(const char* symbol) const;
  void* require_address(const std::string& symbol) const;

  void* handle_;
  bool keep_loaded_ = false;
};

// The paths of those in this process whose files' names begin so.
std::vector<std::string> loaded_libraries(std::string_view prefix);

// Bytes that differ between any two builds of this library: its ELF notes, among which is its build id.
std::string this_build();

}  // namespace cupola
