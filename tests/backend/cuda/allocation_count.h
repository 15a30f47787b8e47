#pragma once

#include <cstddef>

namespace cupola::test {

// A sanitizer replaces malloc itself.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CUPOLA_TEST_COUNTS_ALLOCATIONS 0
#else
#define CUPOLA_TEST_COUNTS_ALLOCATIONS 1
#endif

// How often this thread has called malloc or its kin, which operator new does too, from any library.
size_t allocation_count();

}  // namespace cupola::test
