// The bare switch from one stack to another. A context is the place where work on a stack stopped.
//
//   new_context<Entry>(stack)             a context that calls Entry, which must not return
//   switch_context(saved, next, argument) stores the running context in *saved, and goes on at `next`. If
//   that
//                                         is a new one, its Entry gets `argument`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#ifndef __x86_64__
#include <boost/context/detail/fcontext.hpp>
#endif

namespace cupola::host {

#ifdef __x86_64__

// Boost's switch also reloads the floating-point modes, which no kernel leaves changed, and has its caller
// store the old context, so that it cannot be a tail call.
void switch_context(void** saved, void* next, void* argument) __asm__("cupola_switch_context");

template <void (*Entry)(void*)>
void* new_context(std::span<std::byte> stack) {
  struct Frame {
    uintptr_t saved_registers[6];
    void (*resume_at)(void*);
    uintptr_t return_address;  // null, which ends a backtrace
  };
  auto* frame = reinterpret_cast<Frame*>(stack.data() + stack.size()) - 1;
  *frame = {.resume_at = Entry};
  return frame;
}

#else

// Boost's fiber class unwinds a stack to destroy it, which a kernel's frames do not allow.
namespace fcontext = boost::context::detail;

struct Handover {
  void** saved;
  void* argument;

  static void* receive(fcontext::transfer_t from) {
    const auto& handover = *static_cast<Handover*>(from.data);
    *handover.saved = from.fctx;
    return handover.argument;
  }
};

inline void switch_context(void** saved, void* next, void* argument) {
  Handover handover{saved, argument};
  Handover::receive(fcontext::jump_fcontext(next, &handover));
}

template <void (*Entry)(void*)>
void* new_context(std::span<std::byte> stack) {
  return fcontext::make_fcontext(stack.data() + stack.size(), stack.size(),
                                 [](fcontext::transfer_t from) { Entry(Handover::receive(from)); });
}

#endif

}  // namespace cupola::host
