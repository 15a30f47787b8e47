// Inline PTX that only computes, against plain C++.
#include "ptx.cuh"

#define AB "r"(a), "r"(b)
#define ABC AB, "r"(c)
#define XY "l"(x), "l"(y)
#define XYZ XY, "l"(z)

__device__ u32 bit(u64 word, u32 index) { return index < 64 ? word >> index & 1 : 0; }
__device__ int clamp(s64 value, s64 low, s64 high) { return value < low ? low : value > high ? high : value; }

template <int Count, class T>
__device__ u32 plus_constant(T value) {
  return R("add.u32 %0, %1, %2", "r"(value), "n"(Count));
}

// As libraries of field arithmetic write it. The caller has a register of the same name.
__device__ __forceinline__ u32 reduced(u32 value, u32 modulus) {
  asm volatile("{ .reg .pred %is_over;");
  asm volatile("setp.ge.u32 %is_over, %0, %1;" ::"r"(value), "r"(modulus));
  asm volatile("@%is_over sub.u32 %0, %0, %1; }" : "+r"(value) : "r"(modulus));
  return value;
}

__global__ void registers_across_statements() {
  const u32 rank = own_rank();
  u32 total = 0;
  asm volatile("{ .reg .pred %is_over; .reg .u32 %kept<2>;");
  asm volatile(
      "setp.gt.u32 %is_over, %0, 9; mov.u32 %kept0, %0; { mul.lo.u32 %kept1, %kept0, 3; }" ::"r"(rank));
  __syncthreads();
  CHECK(reduced(rank % 8, 4) == rank % 4);
  asm volatile("add.u32 %0, %kept0, %kept1; @%is_over add.u32 %0, %0, 1000;" : "=r"(total));
  asm volatile("}");
  CHECK(total == 4 * rank + (rank > 9 ? 1000 : 0));
}

__global__ void statements() {
  const u32 rank = own_rank(), lane = rank % 32;
  u32 total = rank, other = 7;
  // clang-format off
  asm("{\n\t.reg .u32 r<3>, left;  // a comment; with a semicolon\n\t"
      ".reg.pred %%more;\n\t"
      "mov.u32 left, %1; /* another */ mov.u32 r2, 0;\n"
      "again:\n\t"
      "add.u32 r2, r2, left; sub.u32 left, left, 1;\n\t"
      "{ .reg .u32 r2; mov.u32 r2, 1000; }\n\t"
      "setp.eq.u32 %%more, left, 0;\n\t"
      "@!%%more bra again;\n\t"
      "@%%more add.u32 %0, %0, r2;\n}"
      : "+r"(total) : "r"(rank + 1));
  // clang-format on
  CHECK(total == rank + (rank + 1) * (rank + 2) / 2);
  if (rank % 2)
    asm(R"(add.u32 %0, %0, 0x10; add.u32 %0, %0, 010;
           add.u32 %0, %0, 0b10; add.s32 %0, %0, -1;)"
        : "+r"(other));
  else
    asm("add.u32 %0, %0, (1 << 4) * 2U;" : "+r"(other));
  CHECK(other == (rank % 2 ? 32 : 39));
  CHECK(plus_constant<5>(rank) == rank + 5 && plus_constant<-1>(int(rank)) == rank - 1);

  u32 cells[2] = {1, 2};
  asm("add.u32 %0, %0, %1;" : "+r"(cells[rank % 2]) : "r"(rank));
  CHECK(cells[rank % 2] == 1 + rank % 2 + rank && cells[1 - rank % 2] == 2 - rank % 2);
  const u32* pointer = nullptr;
  asm("add.u64 %0, %1, 4;" : "=l"(pointer) : "l"(cells));
  CHECK(pointer == cells + 1);
  CHECK(F("mov.f32 %0, 0f3FC00000") == 1.5f && F("mov.f32 %0, -2.5e-1") == -0.25f);
  CHECK(D("mov.f64 %0, 0d4008000000000000") == 3 && R("mov.b32 %0, 0f3F800000") == 0x3f800000);

  CHECK(R("mov.u32 %0, %%tid.x") == threadIdx.x && R("mov.u32 %0, %%tid.y") == threadIdx.y);
  CHECK(R("mov.u32 %0, %%ntid.x") == blockDim.x && R("mov.u32 %0, %%ntid.z") == 1);
  CHECK(R("mov.u32 %0, %%ctaid.x") == blockIdx.x && R("mov.u32 %0, %%nctaid.x") == 3);
  CHECK(R("mov.u32 %0, %%laneid") == lane && R("mov.u32 %0, WARP_SZ") == 32);
  CHECK(R("mov.u32 %0, %%warpid") < R("mov.u32 %0, %%nwarpid"));
  CHECK(R("mov.u32 %0, %%lanemask_eq") == 1U << lane && R("mov.u32 %0, %%lanemask_lt") == (1U << lane) - 1);
  CHECK(R("mov.u32 %0, %%lanemask_le") == (2U << lane) - 1 &&
        R("mov.u32 %0, %%lanemask_gt") == 0 - (2U << lane));
  CHECK(R("mov.u32 %0, %%lanemask_ge") == 0 - (1U << lane) && R("mov.u32 %0, %%dynamic_smem_size") == 1024);
  const u64 time = L("mov.u64 %0, %globaltimer"), ticks = L("mov.u64 %0, %%clock64");
  asm volatile("nanosleep.u32 100;");
  CHECK(time != 0 && L("mov.u64 %0, %globaltimer") >= time && L("mov.u64 %0, %%clock64") > ticks);
}

__global__ void integers() {
  Random random;
  for (int round = 0; round < kRounds; ++round) {
    const u64 x = random.next(), y = random.next(), z = random.next();
    const u32 a = x, b = y, c = z;
    const int i = a, j = b;
    CHECK(R("add.s32 %0, %1, %2", AB) == a + b && L("sub.u64 %0, %1, %2", XY) == x - y);
    CHECK(H("add.u16 %0, %1, %2", "h"(u16(a)), "h"(u16(b))) == u16(a + b));
    CHECK(int(R("add.sat.s32 %0, %1, %2", AB)) == clamp(s64(i) + j, -0x80000000LL, 0x7fffffff));
    CHECK(int(R("sub.sat.s32 %0, %1, %2", AB)) == clamp(s64(i) - j, -0x80000000LL, 0x7fffffff));
    CHECK(R("mul.lo.s32 %0, %1, %2", AB) == a * b && R("mul.hi.u32 %0, %1, %2", AB) == u64(a) * b >> 32);
    CHECK(int(R("mul.hi.s32 %0, %1, %2", AB)) == s64(i) * j >> 32);
    CHECK(L("mul.hi.u64 %0, %1, %2", XY) == __umul64hi(x, y) &&
          s64(L("mul.hi.s64 %0, %1, %2", XY)) == __mul64hi(x, y));
    CHECK(s64(L("mul.wide.s32 %0, %1, %2", AB)) == s64(i) * j);
    CHECK(R("mul.wide.u16 %0, %1, %2", "h"(u16(a)), "h"(u16(b))) == (a & 0xffff) * (b & 0xffff));
    CHECK(L("mad.lo.u64 %0, %1, %2, %3", XYZ) == x * y + z &&
          R("mad.hi.u32 %0, %1, %2, %3", ABC) == u32(u64(a) * b >> 32) + c);
    CHECK(L("mad.wide.u32 %0, %1, %2, %3", AB, "l"(z)) == u64(a) * b + z);
    const s64 product24 = s64(int(a << 8) >> 8) * (int(b << 8) >> 8);
    CHECK(R("mul24.hi.s32 %0, %1, %2", AB) == u32(product24 >> 16));
    CHECK(R("mad24.lo.s32 %0, %1, %2, %3", ABC) == u32(product24) + c);
    if (b != 0 && j != -1) {
      CHECK(int(R("div.s32 %0, %1, %2", AB)) == i / j && L("rem.u64 %0, %1, %2", XY) == x % y);
      CHECK(int(R("rem.s32 %0, %1, %2", "r"(i & 0x7fffffff), "r"(j))) == (i & 0x7fffffff) % j);
    }
    CHECK(R("sad.s32 %0, %1, %2, %3", ABC) == c + (i < j ? b - a : a - b));
    CHECK(L("neg.s64 %0, %1", "l"(x)) == 0 - x && R("abs.s32 %0, %1", "r"(a)) == (i < 0 ? 0 - a : a));
    CHECK(R("min.s32 %0, %1, %2", AB) == (i < j ? a : b) && R("max.u32 %0, %1, %2", AB) == (a < b ? b : a));
    u32 dot = c;
    for (int k = 0; k < 32; k += 8) dot += int(a >> k & 0xff) * static_cast<signed char>(b >> k);
    CHECK(R("dp4a.u32.s32 %0, %1, %2, %3", ABC) == dot);
    CHECK(R("dp2a.hi.s32.u32 %0, %1, %2, %3", ABC) ==
          c + short(a) * (b >> 16 & 0xff) + short(a >> 16) * (b >> 24));

    CHECK(L("mov.b64 %0, {%1, %2}", AB) == (u64(b) << 32 | a));
    CHECK(R("mov.b64 {_, %0}, %1", "l"(x)) == x >> 32);
    CHECK(RESULT_OF(u64, "=l",
                    "{ .reg .b16 h<4>; mov.b64 {h0, h1, h2, h3}, %1; mov.b64 %0, {h1, h2, h3, h0}; }",
                    "l"(x)) == (x >> 16 | x << 48));
    CHECK(P("setp.lt.s32 p, %1, %2", AB) == (i < j) && P("setp.lo.u32 p, %1, %2", AB) == (a < b));
    CHECK(P("setp.ge.u64 p, %1, %2", XY) == (x >= y) && P("setp.ne.b32 q|p, %1, %2", AB) == (a == b));
    CHECK(P("setp.gt.u32 q, %3, 99; setp.le.or.s32 p, %1, %2, !q", ABC) == (i <= j || c <= 99));
    CHECK(P("setp.gt.u32 q, %3, 99; setp.hs.xor.u32 p, %1, %2, q", ABC) == ((a >= b) != (c > 99)));
    CHECK(P("setp.lt.s32 p, %1, 0; setp.lt.s32 q, %2, 0; not.pred q, q; and.pred p, p, q", AB) ==
          (i < 0 && j >= 0));
    CHECK(R("set.gt.u32.s32 %0, %1, %2", AB) == (i > j ? ~0U : 0) &&
          F("set.eq.f32.u32 %0, %1, %2", AB) == (a == b));
    CHECK(R("slct.b32.s32 %0, %1, %2, %3", ABC) == (int(c) >= 0 ? a : b));
    CHECK(s64(L("cvt.s64.s32 %0, %1", "r"(a))) == i && R("cvt.u32.u64 %0, %1", "l"(x)) == a);
    CHECK(int(R("cvt.s32.s8 %0, %1", "r"(a))) == static_cast<signed char>(a));
    CHECK(int(R("cvt.sat.u8.s32 %0, %1", "r"(a))) == clamp(i, 0, 255) &&
          short(H("cvt.sat.s16.s32 %0, %1", "r"(a))) == clamp(i, -32768, 32767));
  }
}

__global__ void carries() {
  Random random;
  for (int round = 0; round < kRounds; ++round) {
    const u64 x = random.next(), y = random.next();
    const u32 a = x, a_high = x >> 32, b = y, b_high = y >> 32;
    u32 low = R("add.cc.u32 %0, %1, %2", AB);
    __syncthreads();  // the other threads' chains run in between
    u32 high = R("addc.cc.u32 %0, %1, %2", "r"(a_high), "r"(b_high));
    CHECK(R("addc.u32 %0, 0, 0") == (x + y < x) && (u64(high) << 32 | low) == x + y);
    low = R("sub.cc.u32 %0, %1, %2", AB);
    high = R("subc.cc.u32 %0, %1, %2", "r"(a_high), "r"(b_high));
    CHECK(R("subc.u32 %0, 0, 0") == (x < y ? ~0U : 0) && (u64(high) << 32 | low) == x - y);
    low = R("mad.lo.cc.u32 %0, %1, %2, %3", "r"(a), "r"(a_high), "r"(b));
    high = R("madc.hi.cc.u32 %0, %1, %2, %3", "r"(a), "r"(a_high), "r"(b_high));
    const u64 total = u64(a) * a_high + y;
    CHECK(R("addc.u32 %0, 0, 0") == (total < y) && (u64(high) << 32 | low) == total);
    CHECK(L("add.cc.u64 %0, %1, %2; addc.u64 %0, 5, 0", XY) == 5 + (x + y < x));
  }
}

__global__ void bits() {
  Random random;
  for (int round = 0; round < kRounds; ++round) {
    const u64 x = random.next(), y = random.next(), z = random.next();
    const u32 a = x, b = y, c = z, start = random.next() % 71, length = random.next() % 43;
    const u64 both = u64(b) << 32 | a;
    CHECK(R("and.b32 %0, %1, %2", AB) == (a & b) && L("or.b64 %0, %1, %2", XY) == (x | y));
    CHECK(R("xor.b32 %0, %1, %2", AB) == (a ^ b) && R("not.b32 %0, %1", "r"(a)) == ~a &&
          R("cnot.b32 %0, %1", "r"(a)) == !a);
    CHECK(R("lop3.b32 %0, %1, %2, %3, %4", ABC, "n"((0xf0 & ~0xcc) ^ 0xaa)) == ((a & ~b) ^ c));
    CHECK(R("shl.b32 %0, %1, %2", "r"(a), "r"(start)) == (start < 32 ? a << start : 0));
    CHECK(L("shr.u64 %0, %1, %2", "l"(x), "r"(start)) == (start < 64 ? x >> start : 0));
    CHECK(int(R("shr.s32 %0, %1, %2", "r"(a), "r"(start))) == int(a) >> min(start, 31U));
    CHECK(R("shf.l.wrap.b32 %0, %1, %2, %3", AB, "r"(start)) == both << start % 32 >> 32);
    CHECK(R("shf.r.clamp.b32 %0, %1, %2, %3", AB, "r"(start)) == u32(both >> min(start, 32U)));

    u32 ones = 0, top = ~0U, top_signed = ~0U, reversed = 0, field = 0, signed_field = 0, inserted = 0,
        mask = 0;
    for (u32 k = 0; k < 32; ++k) {
      ones += bit(x, k) + bit(x, k + 32);
      if (bit(a, k)) top = k;
      if (bit(a, k) != bit(a, 31)) top_signed = k;
      reversed |= bit(a, k) << (31 - k);
      if (k < length) field |= bit(a, start + k) << k;
      if (length != 0) signed_field |= bit(a, min(start + min(k, length - 1), 31U)) << k;
      inserted |= (k - start < length && k >= start ? bit(a, k - start) : bit(b, k)) << k;
      mask |= u32(k >= start % 32 && k < start % 32 + length % 32) << k;
    }
    CHECK(R("popc.b64 %0, %1", "l"(x)) == ones && R("clz.b32 %0, %1", "r"(a)) == 31 - top);
    CHECK(R("brev.b32 %0, %1", "r"(a)) == reversed && L("brev.b64 %0, %1", "l"(x)) >> 32 == reversed);
    CHECK(R("bfind.u32 %0, %1", "r"(a)) == top && R("bfind.s32 %0, %1", "r"(a)) == top_signed);
    CHECK(R("bfind.shiftamt.u32 %0, %1", "r"(a)) == (a != 0 ? 31 - top : ~0U));
    CHECK(R("fns.b32 %0, %1, 31, -1", "r"(a)) == top);
    CHECK(R("bfe.u32 %0, %1, %2, %3", "r"(a), "r"(start), "r"(length)) == field);
    CHECK(R("bfe.s32 %0, %1, %2, %3", "r"(a), "r"(start), "r"(length)) == signed_field);
    CHECK(L("bfe.u64 %0, %1, 30, 9", "l"(x)) == (x >> 30) % 512);
    CHECK(L("bfe.u64 %0, %1, %2, 9", "l"(x), "r"(start + 256)) == 0);
    CHECK(L("bfi.b64 %0, %1, %2, %3, 9", "l"(~x), "l"(x), "r"(start + 256)) == x);
    CHECK(R("bfi.b32 %0, %1, %2, %3, %4", AB, "r"(start), "r"(length)) == inserted);
    CHECK(R("bmsk.wrap.b32 %0, %1, %2", "r"(start), "r"(length)) == mask);
    CHECK(R("bmsk.clamp.b32 %0, %1, 40", "r"(start)) == (start < 32 ? ~0U << start : 0));

    u32 picked = 0, forward = 0, backward = 0, left = 0, right = 0;
    const auto byte = [&](u32 index) { return u32(both >> 8 * (index % 8)) & 0xff; };
    for (u32 k = 0; k < 4; ++k) {
      picked |= (bit(c, 4 * k + 3) ? byte(c >> 4 * k) / 128 * 0xff : byte(c >> 4 * k)) << 8 * k;
      forward |= byte(c % 4 + k) << 8 * k;
      backward |= byte(c % 4 - k) << 8 * k;
      left |= byte(max(c % 4, k)) << 8 * k;
      right |= byte(min(c % 4, k)) << 8 * k;
    }
    CHECK(R("prmt.b32 %0, %1, %2, %3", ABC) == picked);
    CHECK(R("prmt.b32.f4e %0, %1, %2, %3", ABC) == forward &&
          R("prmt.b32.b4e %0, %1, %2, %3", ABC) == backward);
    CHECK(R("prmt.b32.ecl %0, %1, %2, %3", ABC) == left && R("prmt.b32.ecr %0, %1, %2, %3", ABC) == right);
    CHECK(R("prmt.b32.rc8 %0, %1, %2, %3", ABC) == byte(c % 4) * 0x01010101);
    CHECK(R("prmt.b32.rc16 %0, %1, %2, %3", ABC) == (a >> c % 2 * 16 & 0xffff) * 0x10001);
  }
}

// The bound of the approximate instructions, within the range of Random::real.
__device__ bool is_near(double actual, double expected, double bound = 1e-5) {
  return fabs(actual - expected) <= bound * (1 + fabs(expected));
}

__global__ void floats() {
  Random random;
  for (int round = 0; round < kRounds; ++round) {
    const float a = random.real(), b = random.real(), c = random.real(), size = fabsf(a);
    const double x = a, y = b, z = c, product = x * y;  // which is exact
#define FAB "f"(a), "f"(b)
    CHECK(F("add.f32 %0, %1, %2", FAB) == float(x + y) && F("sub.rn.f32 %0, %1, %2", FAB) == float(x - y));
    CHECK(F("mul.rn.f32 %0, %1, %2", FAB) == float(product) &&
          D("mul.f64 %0, %1, %2", "d"(x), "d"(y)) == product);
    const float down = F("mul.rm.f32 %0, %1, %2", FAB), up = F("mul.rp.f32 %0, %1, %2", FAB);
    CHECK(down <= product && product <= up && (down == product ? up == down : nextafterf(down, 99) == up));
    CHECK(F("mul.rz.f32 %0, %1, %2", FAB) == (product < 0 ? up : down));
    CHECK(F("cvt.rm.f32.f64 %0, %1", "d"(product)) == down && D("cvt.f64.f32 %0, %1", "f"(a)) == x);
    CHECK(F("fma.rn.f32 %0, %1, %2, %3", FAB, "f"(c)) == fmaf(a, b, c));
    CHECK(D("mad.rn.f64 %0, %1, %2, %3", "d"(x), "d"(y), "d"(z)) == product + z);
    CHECK(F("add.sat.f32 %0, %1, %2", FAB) == fminf(fmaxf(float(x + y), 0), 1));
    CHECK(F("div.rn.f32 %0, %1, %2", FAB) == float(x / y) && D("rcp.rn.f64 %0, %1", "d"(x)) == 1 / x);
    CHECK(F("sqrt.rn.f32 %0, %1", "f"(size)) == float(sqrt(fabs(x))));
    CHECK(is_near(F("div.approx.f32 %0, %1, %2", FAB), x / y) &&
          is_near(F("rcp.approx.ftz.f32 %0, %1", "f"(a)), 1 / x));
    CHECK(is_near(F("rsqrt.approx.f32 %0, %1", "f"(size)), 1 / sqrt(fabs(x))));
    CHECK(is_near(F("sin.approx.f32 %0, %1", "f"(a)), sin(x)) &&
          is_near(F("cos.approx.f32 %0, %1", "f"(a)), cos(x)));
    CHECK(is_near(F("ex2.approx.ftz.f32 %0, %1", "f"(a)), exp2(x)) &&
          is_near(F("lg2.approx.f32 %0, %1", "f"(size)), log2(fabs(x))));
    CHECK(is_near(F("tanh.approx.f32 %0, %1", "f"(a)), tanh(x), 1e-3));
    CHECK(F("neg.f32 %0, %1", "f"(a)) == -a && F("abs.f32 %0, %1", "f"(a)) == size);
    CHECK(F("min.f32 %0, %1, %2", FAB) == (a < b ? a : b) && F("max.f32 %0, %1, %2", FAB) == (a < b ? b : a));
    CHECK(F("copysign.f32 %0, %2, %1", FAB) == (b < 0 ? -size : size));
    CHECK(P("setp.lt.f32 p, %1, %2", FAB) == (a < b) && P("setp.geu.f32 p, %1, %2", FAB) == (a >= b));
    CHECK(int(R("cvt.rzi.s32.f32 %0, %1", "f"(a))) == int(a) &&
          s64(L("cvt.rmi.s64.f64 %0, %1", "d"(x))) == floor(x));
    CHECK(F("cvt.rpi.f32.f32 %0, %1", "f"(a)) == ceilf(a) && F("cvt.rni.f32.f32 %0, %1", "f"(a)) == rintf(a));
    const u32 whole = random.next();
    CHECK(F("cvt.rn.f32.u32 %0, %1", "r"(whole)) == float(whole) &&
          D("cvt.rn.f64.s32 %0, %1", "r"(whole)) == int(whole));
  }

  const float nan = __uint_as_float(0x7fc00001), tiny = __uint_as_float(1),
              infinity = __uint_as_float(0x7f800000);
  CHECK(F("min.f32 %0, %1, 2.0", "f"(nan)) == 2 && isnan(F("max.NaN.f32 %0, %1, 2.0", "f"(nan))));
  CHECK(!P("setp.ne.f32 p, %1, 1.0", "f"(nan)) && P("setp.ltu.f32 p, %1, 1.0", "f"(nan)) &&
        P("setp.nan.f32 p, %1, 1.0", "f"(nan)));
  CHECK(F("add.ftz.f32 %0, %1, %1", "f"(tiny)) == 0 &&
        __float_as_uint(F("add.f32 %0, %1, %1", "f"(tiny))) == 2);
  CHECK(P("testp.subnormal.f32 p, %1", "f"(tiny)) && !P("testp.normal.f32 p, %1", "f"(tiny)));
  CHECK(P("testp.infinite.f32 p, %1", "f"(infinity)) && !P("testp.finite.f32 p, %1", "f"(infinity)));
  CHECK(P("testp.notanumber.f32 p, %1", "f"(nan)) && P("testp.number.f32 p, %1", "f"(infinity)));
  CHECK(R("cvt.rzi.s32.f32 %0, %1", "f"(infinity)) == 0x7fffffff &&
        R("cvt.rni.u32.f32 %0, %1", "f"(nan)) == 0);
  CHECK(R("cvt.rni.u8.f32 %0, %1", "f"(300.f)) == 255 &&
        F("cvt.rz.f32.u32 %0, %1", "r"(~0U)) == 4294967040.f);
  CHECK(R("cvt.rna.tf32.f32 %0, %1", "f"(__uint_as_float(0x3f801000))) >> 13 == 0x3f802000 >> 13);
}

// As f16, 1 is 0x3c00, 2 is 0x4000, 3 is 0x4200 and 6 is 0x4600. A bf16 is the top half of an f32.
__global__ void narrow_floats() {
  const u32 one_two = 0x40003c00, two_three = 0x42004000;
  const float above_one = 1 + 1.f / 4096;
  CHECK(H("cvt.rn.f16.f32 %0, %1", "f"(above_one)) == 0x3c00 &&
        H("cvt.rp.f16.f32 %0, %1", "f"(above_one)) == 0x3c01);
  CHECK(H("cvt.rn.f16.f32 %0, %1", "f"(1e6f)) == 0x7c00 &&
        H("cvt.rn.satfinite.f16.f32 %0, %1", "f"(-1e6f)) == 0xfbff);
  CHECK(F("cvt.f32.f16 %0, %1", "h"(u16(0x4200))) == 3 && F("cvt.f32.bf16 %0, %1", "h"(u16(0xc040))) == -3);
  CHECK(H("cvt.rn.f16.s32 %0, %1", "r"(6)) == 0x4600 && R("cvt.rzi.s32.f16 %0, %1", "h"(u16(0x4601))) == 6);
  CHECK(R("cvt.rn.f16x2.f32 %0, %1, %2", "f"(2.f), "f"(1.f)) == one_two);
  CHECK(R("cvt.rn.relu.bf16x2.f32 %0, %1, %2", "f"(3.f), "f"(-1.f)) == 0x40400000);
  CHECK(H("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2", "f"(1e6f), "f"(1.f)) == 0x7e38);
  CHECK(R("cvt.rn.f16x2.e5m2x2 %0, %1", "h"(u16(0x403c))) == one_two);
  CHECK(H("cvt.rn.satfinite.e4m3x2.f16x2 %0, %1", "r"(one_two)) == 0x4038);
  CHECK(H("add.f16 %0, %1, %2", "h"(u16(0x3c00)), "h"(u16(0x4000))) == 0x4200);
  CHECK(R("mul.f16x2 %0, %1, %2", "r"(one_two), "r"(two_three)) == 0x46004000);
  CHECK(R("sub.f16x2 %0, %2, %1", "r"(one_two), "r"(two_three)) == 0x3c003c00);
  CHECK(R("fma.rn.f16x2 %0, %1, %1, %2", "r"(one_two), "r"(one_two)) == 0x46004000);
  CHECK(R("fma.rn.relu.bf16x2 %0, %1, %2, %2", "r"(0x4000c000), "r"(0x3f803f80)) == 0x40400000);
  CHECK(R("neg.f16x2 %0, %1", "r"(one_two)) == 0xc000bc00 &&
        R("max.f16x2 %0, %1, %2", "r"(0x3c004600), "r"(one_two)) == 0x40004600);
  CHECK(u16(H("ex2.approx.f16 %0, %1", "h"(u16(0x3c00))) - 0x3ffe) <= 4);
  CHECK(P("setp.lt.f16 p, %1, %2", "h"(u16(0xc000)), "h"(u16(0xbc00))));
}
