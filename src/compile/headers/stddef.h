// size_t, ptrdiff_t and NULL are built in, on both back ends.
#pragma once

typedef decltype(nullptr) nullptr_t;

struct alignas(16) max_align_t {
  char __bytes[16];
};

#undef offsetof
#ifdef __CUPOLA_HOST__
#define offsetof(type, member) __builtin_offsetof(type, member)
#else
// NVRTC lacks that built-in. This gives a constant too, which libcu++'s offsetof does not.
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#endif
