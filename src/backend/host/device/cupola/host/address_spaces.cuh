// Which of a GPU's memories a pointer would be in, and its address within that memory.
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
CUPOLA_PER_THREAD Region own_storage;

CUPOLA_UNCHECKED int find_own_storage(const LoadedObject* object, unsigned long, void*) {
  constexpr unsigned kThreadStorage = 7;
  for (unsigned i = 0; i < object->segment_count; ++i) {
    const Region region{object->thread_storage, object->segments[i].memory_size};
    if (object->segments[i].type == kThreadStorage && region.holds(&own_storage)) own_storage = region;
  }
  return own_storage.size != 0;
}

CUPOLA_UNCHECKED Region static_shared_region() {
  if (own_storage.size == 0) for_each_loaded_object(find_own_storage, nullptr);
  return own_storage;
}

// An address in shared, constant or local memory has 32 bits. It counts from an origin below that memory,
// which is aligned so that the address keeps its pointer's alignment.
constexpr unsigned long kReachOfSpace = 1 << 24;
CUPOLA_UNCHECKED unsigned long origin_near(const volatile void* anchor) {
  return (reinterpret_cast<unsigned long>(anchor) & ~1023UL) - kReachOfSpace / 2;
}
CUPOLA_UNCHECKED unsigned long static_shared_origin() { return origin_near(&own_storage); }
// Dynamic shared memory is elsewhere on the host, and gets the addresses after those.
CUPOLA_UNCHECKED unsigned long dynamic_shared_origin() {
  return origin_near(block->dynamic_shared) - kReachOfSpace;
}
// A module may have large variables between its table and its constants.
inline unsigned long constant_origin() { return origin_near(listings) - (1UL << 31); }

// Some code gives an instruction for one space a generic pointer, which is left as it is.
inline void* pointer_from(unsigned long origin, unsigned long address) {
  return reinterpret_cast<void*>(address >> 32 != 0 ? address : origin + address);
}

}  // namespace cupola_host

CUPOLA_BUILTIN CUPOLA_UNINSTRUMENTED unsigned __isShared(const void* address) {
  using namespace cupola_host;
  return Region{block->dynamic_shared, block->dynamic_shared_bytes}.holds(address) ||
         static_shared_region().holds(address);
}

// On the host, a block is always alone in its cluster.
CUPOLA_BUILTIN unsigned __isCtaShared(const void* address) { return __isShared(address); }
CUPOLA_BUILTIN unsigned __isClusterShared(const void* address) { return __isShared(address); }

CUPOLA_BUILTIN CUPOLA_UNINSTRUMENTED unsigned __isConstant(const void* address) {
  using namespace cupola_host;
  for (const Listing* row = listings->with_entry(); row != nullptr; row = row[1].with_entry()) {
    if (Region{row->entry->address, row->entry->constant_bytes}.holds(address)) return 1;
  }
  return 0;
}

// Not inlined, so that its frame is below the caller's variables.
CUPOLA_BUILTIN __attribute__((noinline)) unsigned __isLocal(const void* address) {
  return __builtin_frame_address(0) < address && address < cupola_host::stack_top();
}

CUPOLA_BUILTIN unsigned __isGlobal(const void* address) {
  return !__isShared(address) && !__isConstant(address) && !__isLocal(address);
}

inline unsigned long __cvta_generic_to_global(const void* address) {
  return reinterpret_cast<unsigned long>(address);
}
inline void* __cvta_global_to_generic(unsigned long address) { return reinterpret_cast<void*>(address); }

CUPOLA_BUILTIN unsigned long __cvta_generic_to_shared(const void* address) {
  using namespace cupola_host;
  const unsigned long generic = reinterpret_cast<unsigned long>(address);
  const bool is_static = generic - static_shared_origin() < kReachOfSpace;
  return generic - (is_static ? static_shared_origin() : dynamic_shared_origin());
}
CUPOLA_BUILTIN void* __cvta_shared_to_generic(unsigned long address) {
  using namespace cupola_host;
  return pointer_from(address < kReachOfSpace ? static_shared_origin() : dynamic_shared_origin(), address);
}

CUPOLA_BUILTIN unsigned long __cvta_generic_to_constant(const void* address) {
  return reinterpret_cast<unsigned long>(address) - cupola_host::constant_origin();
}
CUPOLA_BUILTIN void* __cvta_constant_to_generic(unsigned long address) {
  return cupola_host::pointer_from(cupola_host::constant_origin(), address);
}

CUPOLA_BUILTIN unsigned long __cvta_generic_to_local(const void* address) {
  return reinterpret_cast<unsigned long>(address) - cupola_host::origin_near(cupola_host::stack_top());
}
CUPOLA_BUILTIN void* __cvta_local_to_generic(unsigned long address) {
  return cupola_host::pointer_from(cupola_host::origin_near(cupola_host::stack_top()), address);
}
