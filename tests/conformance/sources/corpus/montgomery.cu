// 256-bit Montgomery multiplication: a b / 2^256 modulo an odd number below 2^255. Limbs are little-endian.
#include <cstdint>
#include <cstring>

#define LIMBS 4

struct Modulus {
  uint64_t limbs[LIMBS];
  uint64_t negated_inverse;  // of the lowest limb, modulo 2^64
};

// The low word of a b + c + carry. The high word is left in carry.
__device__ __forceinline__ uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t& carry) {
  uint64_t low = a * b, high = __umul64hi(a, b);
#ifdef __CUDA_ARCH__
  asm("add.cc.u64 %0, %0, %2; addc.u64 %1, %1, 0;" : "+l"(low), "+l"(high) : "l"(c));
  asm("add.cc.u64 %0, %0, %2; addc.u64 %1, %1, 0;" : "+l"(low), "+l"(high) : "l"(carry));
#else
  high += (low += c) < c;
  high += (low += carry) < carry;
#endif
  carry = high;
  return low;
}

__global__ void multiply(const uint64_t* as, const uint64_t* bs, uint64_t* products, int n,
                         const __grid_constant__ Modulus p) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= n) return;
  const uint64_t *a = as + id * LIMBS, *b = bs + id * LIMBS;

  uint64_t t[LIMBS];
  std::memset(t, 0, sizeof t);
  for (int i = 0; i < LIMBS; ++i) {
    uint64_t top = 0, carry = 0;
    for (int j = 0; j < LIMBS; ++j) t[j] = multiply_add(a[j], b[i], t[j], top);
    const uint64_t m = t[0] * p.negated_inverse;
    multiply_add(m, p.limbs[0], t[0], carry);
    for (int j = 1; j < LIMBS; ++j) t[j - 1] = multiply_add(m, p.limbs[j], t[j], carry);
    t[LIMBS - 1] = top + carry;
  }

  uint64_t reduced[LIMBS];
  bool borrow = false;
  for (int j = 0; j < LIMBS; ++j) {
    const unsigned __int128 difference = (unsigned __int128)t[j] - p.limbs[j] - borrow;
    reduced[j] = (uint64_t)difference;
    borrow = difference >> 127;
  }
  std::memcpy(products + id * LIMBS, borrow ? t : reduced, sizeof t);
}
