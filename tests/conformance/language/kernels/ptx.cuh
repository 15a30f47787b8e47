// For the tests of inline PTX: an instruction as an expression, and operands to try it on.
#pragma once

#include "check.cuh"

typedef unsigned short u16;
typedef unsigned u32;
typedef long long s64;
typedef unsigned long long u64;

// The result is %0. The inputs follow it.
#define RESULT_OF(Type, constraint, text, ...)                        \
  [&] {                                                               \
    Type result;                                                      \
    asm volatile(text : constraint(result) : __VA_ARGS__ : "memory"); \
    return result;                                                    \
  }()
#define H(text, ...) RESULT_OF(u16, "=h", text ";", __VA_ARGS__)
#define R(text, ...) RESULT_OF(u32, "=r", text ";", __VA_ARGS__)
#define L(text, ...) RESULT_OF(u64, "=l", text ";", __VA_ARGS__)
#define F(text, ...) RESULT_OF(float, "=f", text ";", __VA_ARGS__)
#define D(text, ...) RESULT_OF(double, "=d", text ";", __VA_ARGS__)
// The result is the predicate p. There is also a q.
#define P(text, ...) \
  (RESULT_OF(u32, "=r", "{ .reg .pred p, q; " text "; selp.u32 %0, 1, 0, p; }", __VA_ARGS__) != 0)

// Seeded by the thread. One in four is a value at which arithmetic tends to go wrong.
struct Random {
  __device__ u64 next() {
    state = state * 6364136223846793005 + 1442695040888963407;
    const u64 edges[] = {0, 1, ~0ULL, 1ULL << 63, ~0ULL >> 1, 1U << 31, ~0U >> 1, ~0U};
    return state >> 62 == 0 ? edges[state >> 59] : state ^ state >> 32;
  }
  // From -8 to 8, and never zero.
  __device__ float real() { return (int(next() % 1000003 * 2) - 1000001) / 125000.5f; }

  u64 state = blockIdx.x * 1024 + own_rank();
};

constexpr int kRounds = 16;
