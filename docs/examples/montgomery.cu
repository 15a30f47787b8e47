// Montgomery multiplication of 256-bit numbers, in eight words with PTX's carry chains.
constexpr int kWords = 8;

// sum += factor * number. The carry flag lasts from one statement to the next.
__device__ void add_product(unsigned (&sum)[kWords + 2], unsigned factor, const unsigned* number) {
  unsigned words[kWords];
  for (int i = 0; i < kWords; ++i) words[i] = number[i];

  asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(sum[0]) : "r"(factor), "r"(words[0]));
#pragma unroll
  for (int i = 1; i < kWords; ++i)
    asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(sum[i]) : "r"(factor), "r"(words[i]));
  asm volatile("addc.cc.u32 %0, %0, 0; addc.u32 %1, %1, 0;" : "+r"(sum[kWords]), "+r"(sum[kWords + 1]));

  asm volatile("mad.hi.cc.u32 %0, %1, %2, %0;" : "+r"(sum[1]) : "r"(factor), "r"(words[0]));
#pragma unroll
  for (int i = 1; i < kWords; ++i)
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(sum[i + 1]) : "r"(factor), "r"(words[i]));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(sum[kWords + 1]));
}

// out = a * b / 2^256, modulo an odd `modulus`. `inverse` is -1 / modulus, modulo 2^32.
__global__ void multiply(unsigned* out, const unsigned* a, const unsigned* b, const unsigned* modulus,
                         unsigned inverse, int count) {
  const int own = blockIdx.x * blockDim.x + threadIdx.x;
  if (own >= count) return;

  unsigned sum[kWords + 2] = {};
  for (int word = 0; word < kWords; ++word) {
    add_product(sum, a[own * kWords + word], b + own * kWords);
    // That multiple of the modulus makes the lowest word 0, so that it can be shifted out.
    add_product(sum, sum[0] * inverse, modulus);
    for (int i = 0; i <= kWords; ++i) sum[i] = sum[i + 1];
    sum[kWords + 1] = 0;
  }

  // The sum is less than twice the modulus.
  unsigned less[kWords], borrow;
  for (int i = 0; i < kWords; ++i) less[i] = modulus[i];
  asm volatile("sub.cc.u32 %0, %1, %0;" : "+r"(less[0]) : "r"(sum[0]));
#pragma unroll
  for (int i = 1; i < kWords; ++i) asm volatile("subc.cc.u32 %0, %1, %0;" : "+r"(less[i]) : "r"(sum[i]));
  asm volatile("subc.u32 %0, %1, 0;" : "=r"(borrow) : "r"(sum[kWords]));
  for (int i = 0; i < kWords; ++i) out[own * kWords + i] = borrow != 0 ? sum[i] : less[i];
}
