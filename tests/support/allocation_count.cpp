#include "support/allocation_count.h"

#include <cerrno>

namespace {
constinit thread_local size_t allocations = 0;
}

size_t cupola::test::allocation_count() { return allocations; }

#if CUPOLA_TEST_COUNTS_ALLOCATIONS
extern "C" {

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* memory, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

void* calloc(size_t nmemb, size_t size) noexcept {
  ++allocations;
  return __libc_calloc(nmemb, size);
}

void* realloc(void* ptr, size_t size) noexcept {
  ++allocations;
  return __libc_realloc(ptr, size);
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}

int posix_memalign(void** memptr, size_t alignment, size_t size) noexcept {
  *memptr = aligned_alloc(alignment, size);
  return *memptr != nullptr ? 0 : ENOMEM;
}
}
#endif
