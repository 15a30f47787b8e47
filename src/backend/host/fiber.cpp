#include "backend/host/fiber.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "backend/host/device/cupola/host/abi.cuh"
#include "backend/host/stack_switch.h"
#include "base/error.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define CUPOLA_FOR_ASAN(statement) statement
#else
#define CUPOLA_FOR_ASAN(statement)
#endif

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define CUPOLA_FOR_TSAN(statement) statement
#else
#define CUPOLA_FOR_TSAN(statement)
#endif

namespace cupola::host {
namespace {

using cupola_host::kStackSpan;

constexpr size_t kMostStacksPerSlab = 32;
constexpr size_t kGuardSize = size_t{64} << 10;

// Each guard costs two mappings, and vm.max_map_count allows a process 65,530 of those. A machine with many
// cores could use them up, so past this many only the lowest stack of each slab gets one.
constexpr size_t kMostInnerGuards = 12288;
constinit std::atomic<size_t> inner_guards_of_process = 0;

}  // namespace

StackArena::~StackArena() {
  for (const std::span<std::byte> slab : slabs_) munmap(slab.data(), slab.size());
  inner_guards_of_process -= inner_guards_;
}

std::span<std::byte> StackArena::take() {
  if (unused_.empty()) {
    add_slab();
  } else if (inner_guards_of_process < kMostInnerGuards &&
             mprotect(unused_.data(), kGuardSize, PROT_NONE) == 0) {
    ++inner_guards_of_process;
    ++inner_guards_;
  }
  ++taken_;
  const auto start = reinterpret_cast<uintptr_t>(unused_.data());
  const auto stack = unused_.first(cupola_host::StackTop::above(start) - start).subspan(kGuardSize);
  unused_ = unused_.subspan(kStackSpan);
  return stack;
}

bool StackArena::contains(const void* address) const {
  return std::ranges::any_of(slabs_, [&](std::span<std::byte> slab) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(slab.data()) < slab.size();
  });
}

// Slabs start small, since a kernel that never waits needs one stack.
void StackArena::add_slab() {
  slabs_.reserve(slabs_.size() + 1);
  const size_t size = std::clamp<size_t>(taken_, 1, kMostStacksPerSlab) * kStackSpan;
  const size_t size_with_slack = size + kStackSpan;  // for the alignment
  void* slab = mmap(nullptr, size_with_slack, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (slab == MAP_FAILED) fail_with_errno(errno, "cannot map stacks for a block's threads");
  madvise(slab, size_with_slack, MADV_NOHUGEPAGE);
  const size_t skipped = -reinterpret_cast<uintptr_t>(slab) % kStackSpan;
  mprotect(slab, skipped + kGuardSize, PROT_NONE);
  unused_ = slabs_.emplace_back(static_cast<std::byte*>(slab), size_with_slack).subspan(skipped, size);
}

Fiber::Fiber() {
  CUPOLA_FOR_TSAN(tracked_ = __tsan_get_current_fiber());
#ifdef __SANITIZE_ADDRESS__
  pthread_attr_t attributes;
  if (const int error = pthread_getattr_np(pthread_self(), &attributes))
    fail_with_errno(error, "cannot find this thread's stack");
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stack_ = {static_cast<std::byte*>(lowest), size};
#endif
}

Fiber::Fiber(std::span<std::byte> stack, void (*body)(void*), void* argument)
    : context_(new_context<start>(stack)), body_(body), argument_(argument), stack_(stack) {
  CUPOLA_FOR_TSAN(tracked_ = __tsan_create_fiber(0));
}

Fiber::~Fiber() {
  if (body_ == nullptr) return;
  CUPOLA_FOR_TSAN(__tsan_destroy_fiber(tracked_));
#ifdef __SANITIZE_ADDRESS__
  // A fiber that crashed stopped on the signal stack, so how much it used of its own is not known.
  auto* lowest = static_cast<std::byte*>(context_);
  std::byte* const top = stack_.data() + stack_.size();
  if (lowest < stack_.data() || lowest > top) lowest = stack_.data();
  __asan_unpoison_memory_region(lowest, static_cast<size_t>(top - lowest));
#endif
}

void Fiber::start(void* self) {
  CUPOLA_FOR_ASAN(__sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr));
  const auto& fiber = *static_cast<Fiber*>(self);
  fiber.body_(fiber.argument_);
}

void Fiber::switch_to(Fiber& next) {
  void* const target = next.context_;
  CUPOLA_FOR_ASAN(__sanitizer_start_switch_fiber(&tracked_, next.stack_.data(), next.stack_.size()));
  CUPOLA_FOR_TSAN(__tsan_switch_to_fiber(next.tracked_, 0));
  switch_context(&context_, target, &next);
  CUPOLA_FOR_ASAN(__sanitizer_finish_switch_fiber(tracked_, nullptr, nullptr));
}

}  // namespace cupola::host
