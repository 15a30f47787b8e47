#pragma once

#include <cstddef>

// A sanitizer replaces malloc itself.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CUPOLA_TEST_COUNTS_ALLOCATIONS 0
#else
#define CUPOLA_TEST_COUNTS_ALLOCATIONS 1
#endif

#define SKIP_UNLESS_ALLOCATIONS_ARE_COUNTED() \
  if (!CUPOLA_TEST_COUNTS_ALLOCATIONS)        \
  GTEST_SKIP() << "a sanitizer has replaced malloc, so its calls cannot be counted"

namespace cupola::test {

// How often this thread has called malloc or its kin, which operator new does too, from any library.
size_t allocation_count();

template <class Work>
size_t allocations_in(const Work& work) {
  const size_t before = allocation_count();
  work();
  return allocation_count() - before;
}

}  // namespace cupola::test
