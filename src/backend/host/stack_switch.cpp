#include "backend/host/stack_switch.h"

#ifdef __x86_64__
// The processor predicts that a `ret` goes back to where the stopped thread made its call. The next thread is
// often somewhere else, such as at the barrier before that one, and then a jump is predicted better.
__asm__(R"(
  .pushsection .text.cupola_switch_context, "ax", @progbits
  .globl cupola_switch_context
  .hidden cupola_switch_context
  .type cupola_switch_context, @function
  .p2align 6
cupola_switch_context:
  movq (%rsp), %rax
  pushq %rbp
  pushq %rbx
  pushq %r12
  pushq %r13
  pushq %r14
  pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  cmpq (%rsp), %rax
  jne 1f
  retq
1:
  popq %rcx
  movq %rdx, %rdi
  jmpq *%rcx
  .size cupola_switch_context, . - cupola_switch_context
  .popsection
)");
#endif
