#include "reliability/failing_heap.h"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

#include "backend/cuda/fake/control.h"

namespace cupola::test::heap {
namespace {

// Before each block.
struct alignas(std::max_align_t) Header {
  bool is_counted;
};

constinit std::atomic<bool> watching = false;
constinit std::atomic<bool> failed = false;
constinit std::array<std::atomic<size_t>, 2> counts{};
constinit std::atomic<size_t> live_blocks = 0;
constinit std::pair<Thread, size_t> doomed;
constinit std::atomic<Visitor> visitor = nullptr;
constinit Calls* calls_of_failure = nullptr;
constinit thread_local Thread this_thread = Thread::other;

Calls callers() {
  Calls frames{};
  backtrace(frames.data(), frames.size());
  return frames;
}

void* allocate(size_t size) noexcept {
  const bool is_counted = watching && !fake::is_inside();
  if (is_counted) {
    const size_t number = counts.at(static_cast<size_t>(this_thread))++;
    if (const Visitor visit = visitor) visit(this_thread, number, callers());
    if (std::pair(this_thread, number) == doomed && !failed.exchange(true)) {
      backtrace(calls_of_failure->data(), static_cast<int>(calls_of_failure->size()));
      return nullptr;
    }
  }
  void* block = std::malloc(sizeof(Header) + size);
  if (block == nullptr) return nullptr;
  if (is_counted) ++live_blocks;
  return new (block) Header{is_counted} + 1;
}

void deallocate(void* memory) noexcept {
  if (memory == nullptr) return;
  Header* header = static_cast<Header*>(memory) - 1;
  if (header->is_counted) --live_blocks;
  std::free(header);
}

}  // namespace

void watch(Thread thread, size_t number_to_fail) {
  this_thread = Thread::caller;
  doomed = {thread, number_to_fail};
  watching = true;
}

void report_to(Calls& calls) { calls_of_failure = &calls; }
bool has_failed() { return failed; }
void stop_failing() { failed = true; }
size_t live() { return live_blocks; }
void trace(Visitor visit) { visitor = visit; }

}  // namespace cupola::test::heap

using cupola::test::heap::allocate;
using cupola::test::heap::deallocate;

void* operator new(size_t size) {
  void* memory = allocate(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new[](size_t size) { return operator new(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return allocate(size); }
void* operator new[](size_t size, const std::nothrow_t& /*tag*/) noexcept { return allocate(size); }
void operator delete(void* memory) noexcept { deallocate(memory); }
void operator delete[](void* memory) noexcept { deallocate(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { deallocate(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { deallocate(memory); }
