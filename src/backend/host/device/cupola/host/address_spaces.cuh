// Which of a GPU's memories a pointer would be in.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

struct Region {
  const volatile void* start;
  unsigned long size;

  CUPOLA_UNCHECKED bool holds(const volatile void* address) const {
    return reinterpret_cast<unsigned long>(address) - reinterpret_cast<unsigned long>(start) < size;
  }
};

extern const Listing listings[] __asm__("cupola_host_entries") __attribute__((weak, visibility("default")));

// The C library's dl_phdr_info and Elf64_Phdr.
struct LoadedObject {
  struct Segment {
    unsigned type, flags;
    unsigned long offset, address, physical_address, file_size, memory_size, alignment;
  };

  unsigned long address;
  const char* name;
  const Segment* segments;
  unsigned short segment_count;
  unsigned long loads, unloads, storage_id;
  const void* thread_storage;
};
int for_each_loaded_object(int (*visit)(const LoadedObject*, unsigned long, void*),
                           void*) __asm__("dl_iterate_phdr");

// Static __shared__ variables are this module's thread-local storage, and so is the answer.
static __thread Region own_storage;

CUPOLA_UNCHECKED int find_own_storage(const LoadedObject* object, unsigned long, void*) {
  constexpr unsigned kThreadStorage = 7;
  for (unsigned i = 0; i < object->segment_count; ++i) {
    const Region region{object->thread_storage, object->segments[i].memory_size};
    if (object->segments[i].type == kThreadStorage && region.holds(&own_storage)) own_storage = region;
  }
  return own_storage.size != 0;
}

inline Region static_shared_region() {
  if (own_storage.size == 0) for_each_loaded_object(find_own_storage, nullptr);
  return own_storage;
}

}  // namespace cupola_host

CUPOLA_BUILTIN unsigned __isShared(const void* address) {
  using namespace cupola_host;
  return Region{block->dynamic_shared, block->dynamic_shared_bytes}.holds(address) ||
         static_shared_region().holds(address);
}

CUPOLA_BUILTIN unsigned __isConstant(const void* address) {
  using namespace cupola_host;
  for (const Listing* row = listings; row->entry != nullptr; ++row) {
    if (Region{row->entry->address, row->entry->constant_bytes}.holds(address)) return 1;
  }
  return 0;
}

// Not inlined, so that its frame is below the caller's variables.
CUPOLA_BUILTIN __attribute__((noinline)) unsigned __isLocal(const void* address) {
  return __builtin_frame_address(0) < address && address < cupola_host::stack_top;
}

CUPOLA_BUILTIN unsigned __isGlobal(const void* address) {
  return !__isShared(address) && !__isConstant(address) && !__isLocal(address);
}

inline unsigned long __cvta_generic_to_global(const void* address) {
  return reinterpret_cast<unsigned long>(address);
}
inline void* __cvta_global_to_generic(unsigned long address) { return reinterpret_cast<void*>(address); }
