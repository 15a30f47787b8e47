// PTX's tensor-core instructions. Each element's place is as the PTX manual's figures give it, and the
// numbers are small enough that every sum is exact.
#include "ptx.cuh"

__device__ int a_at(int row, int k) { return (row * 7 + k * 3 + row * k + blockIdx.x) % 7 - 3; }
__device__ int b_at(int k, int column) { return (k * 5 + column * 2 + k / 4 * column) % 5 - 2; }
__device__ int c_at(int row, int column) { return row - 3 * column; }

__device__ u32 as_f16(int value) { return H("cvt.rn.f16.s32 %0, %1", "r"(value)); }
__device__ u32 as_bf16(int value) { return __float_as_uint(value) >> 16; }
__device__ u32 as_tf32(int value) { return __float_as_uint(value); }
__device__ u32 as_s8(int value) { return value & 0xff; }
__device__ u32 as_e4m3(int value) { return H("cvt.rn.satfinite.e4m3x2.f32 %0, 0.0, %1", "f"(float(value))); }

struct Lane {
  // `count` elements in a row of A, or in a column of B, from `k` on.
  __device__ u32 a(u32 (*encode)(int), int count, int down, int k) const {
    u32 bits = 0;
    for (int i = 0; i < count; ++i)
      bits |= encode(a_at(group + down, k + member * count + i)) << 32 / count * i;
    return bits;
  }
  __device__ u32 b(u32 (*encode)(int), int count, int k) const {
    u32 bits = 0;
    for (int i = 0; i < count; ++i) bits |= encode(b_at(k + member * count + i, group)) << 32 / count * i;
    return bits;
  }
  __device__ int c(int i) const { return c_at(group + i / 2 * 8, member * 2 + i % 2); }
  __device__ int expected(int i, int depth) const {
    int sum = c(i);
    for (int k = 0; k < depth; ++k) sum += a_at(group + i / 2 * 8, k) * b_at(k, member * 2 + i % 2);
    return sum;
  }
  template <class T>
  __device__ bool has(const T (&d)[4], int depth) const {
    return d[0] == expected(0, depth) && d[1] == expected(1, depth) && d[2] == expected(2, depth) &&
           d[3] == expected(3, depth);
  }

  int group = own_rank() / 4, member = own_rank() % 4;
};

// With four registers of A, and with two.
#define DEEP(shape_and_types, T, constraint, encode, count)                                   \
  [&] {                                                                                       \
    T d[4] = {T(lane.c(0)), T(lane.c(1)), T(lane.c(2)), T(lane.c(3))};                        \
    asm("mma.sync.aligned." shape_and_types                                                   \
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                    \
        : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3])              \
        : "r"(lane.a(encode, count, 0, 0)), "r"(lane.a(encode, count, 8, 0)),                 \
          "r"(lane.a(encode, count, 0, 4 * count)), "r"(lane.a(encode, count, 8, 4 * count)), \
          "r"(lane.b(encode, count, 0)), "r"(lane.b(encode, count, 4 * count)));              \
    return lane.has(d, 8 * count);                                                            \
  }()
#define SHALLOW(shape_and_types, T, constraint, encode, count)                                     \
  [&] {                                                                                            \
    T d[4] = {T(lane.c(0)), T(lane.c(1)), T(lane.c(2)), T(lane.c(3))};                             \
    asm("mma.sync.aligned." shape_and_types " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
        : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3])                   \
        : "r"(lane.a(encode, count, 0, 0)), "r"(lane.a(encode, count, 8, 0)),                      \
          "r"(lane.b(encode, count, 0)));                                                          \
    return lane.has(d, 4 * count);                                                                 \
  }()

__global__ void products() {
  if (own_rank() >= 32) return;
  const Lane lane;
  CHECK(DEEP("m16n8k16.row.col.f32.f16.f16.f32", float, "+f", as_f16, 2));
  CHECK(SHALLOW("m16n8k8.row.col.f32.bf16.bf16.f32", float, "+f", as_bf16, 2));
  CHECK(DEEP("m16n8k8.row.col.f32.tf32.tf32.f32", float, "+f", as_tf32, 1));
  CHECK(SHALLOW("m16n8k4.row.col.f32.tf32.tf32.f32", float, "+f", as_tf32, 1));
  CHECK(DEEP("m16n8k32.row.col.f32.e4m3.e4m3.f32", float, "+f", as_e4m3, 4));
  CHECK(DEEP("m16n8k32.row.col.satfinite.s32.s8.s8.s32", int, "+r", as_s8, 4));
  CHECK(SHALLOW("m16n8k16.row.col.s32.s8.s8.s32", int, "+r", as_s8, 4));

  int whole[2] = {lane.c(0), lane.c(1)};
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(whole[0]), "+r"(whole[1])
      : "r"(lane.a(as_s8, 4, 0, 0)), "r"(lane.b(as_s8, 4, 0)));
  CHECK(whole[0] == lane.expected(0, 16) && whole[1] == lane.expected(1, 16));
  double wide[2] = {double(lane.c(0)), double(lane.c(1))};
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(wide[0]), "+d"(wide[1])
      : "d"(double(a_at(lane.group, lane.member))), "d"(double(b_at(lane.member, lane.group))));
  CHECK(wide[0] == lane.expected(0, 4) && wide[1] == lane.expected(1, 4));

  // The second product adds to the first, so the depth is 16 and then 24.
  u32 halves[2] = {as_f16(lane.c(1)) << 16 | as_f16(lane.c(0)), as_f16(lane.c(3)) << 16 | as_f16(lane.c(2))};
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%8, %9}, {%10}, {%0, %1};"
      : "+r"(halves[0]), "+r"(halves[1])
      : "r"(lane.a(as_f16, 2, 0, 0)), "r"(lane.a(as_f16, 2, 8, 0)), "r"(lane.a(as_f16, 2, 0, 8)),
        "r"(lane.a(as_f16, 2, 8, 8)), "r"(lane.b(as_f16, 2, 0)), "r"(lane.b(as_f16, 2, 8)),
        "r"(lane.a(as_f16, 2, 0, 16)), "r"(lane.a(as_f16, 2, 8, 16)), "r"(lane.b(as_f16, 2, 16)));
  for (int i = 0; i < 4; ++i)
    CHECK(F("cvt.f32.f16 %0, %1", "h"(u16(halves[i / 2] >> i % 2 * 16))) == lane.expected(i, 24));
}

__global__ void loads_and_stores() {
  __shared__ __align__(16) u16 tiles[4][8][8], copies[4][8][8];
  const u32 lane = own_rank(), group = lane / 4, pair = lane % 4 * 2;
  if (lane >= 32) return;
  for (u32 i = 0; i < 8; ++i) tiles[lane / 8][lane % 8][i] = lane * 8 + i;
  __syncwarp();
  const u32 from = __cvta_generic_to_shared(tiles[lane / 8][lane % 8]),
            to = __cvta_generic_to_shared(copies[lane / 8][lane % 8]);
  const auto across = [&](int t) { return u32(tiles[t][group][pair + 1]) << 16 | tiles[t][group][pair]; };
  const auto down = [&](int t) { return u32(tiles[t][pair + 1][group]) << 16 | tiles[t][pair][group]; };

  u32 r[4];
  CHECK(R("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1]", "r"(from)) == across(0));
  CHECK(R("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1", "r"(across(3))) == down(3));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(r[0]), "=r"(r[1])
               : "r"(from)
               : "memory");
  CHECK(r[0] == down(0) && r[1] == down(1));
  asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(from)
               : "memory");
  CHECK(r[0] == across(0) && r[1] == across(1) && r[2] == across(2) && r[3] == across(3));

  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(r[0]),
               "r"(r[1]), "r"(r[2]), "r"(r[3])
               : "memory");
  __syncwarp();
  for (u32 i = 0; i < 8; ++i) CHECK(copies[lane / 8][lane % 8][i] == tiles[lane / 8][i][lane % 8]);
  __syncwarp();
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" ::"r"(to), "r"(r[3]), "r"(r[2])
               : "memory");
  __syncwarp();
  asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(to), "r"(r[1]) : "memory");
  __syncwarp();
  CHECK(copies[0][group][pair] == tiles[1][group][pair] && copies[1][group][pair] == tiles[2][group][pair]);
}
