// Replaces operator new, so that one of Cupola's allocations can fail. The fake driver's own never do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cupola::test::heap {

// Cupola's threads count apart from the caller's, so that their timing does not move the caller's numbers.
enum class Thread : uint8_t { caller, other };

// Counts from here on, and fails the allocation of that number.
void watch(Thread thread, size_t number_to_fail);
void stop_failing();
// Where the failure writes the calls that led to it.
using Calls = std::array<void*, 64>;
void report_to(Calls& calls);
bool has_failed();

// The counted blocks that have not been freed.
size_t live();

// From now on, tells `visit` of each allocation, with the calls that led to it.
using Visitor = void (*)(Thread thread, size_t number, const Calls& callers);
void trace(Visitor visit);

}  // namespace cupola::test::heap
