// A lock-free table with linear probing, which counts how often each key occurs. Zero is no key.
#include <inttypes.h>
#include <stdio.h>

struct __align__(16) Slot {
  unsigned long long key;
  uint32_t count;
};

class Table {
 public:
  __device__ Table(Slot* slots, uint32_t capacity) : slots_(slots), capacity_(capacity) {}

  __device__ void add(uint64_t key) {
    for (uint32_t i = home(key), tries = 0; tries < capacity_; i = (i + 1) % capacity_, ++tries) {
      const uint64_t held = atomicCAS(&slots_[i].key, 0, key);
      if (held == 0 || held == key) {
        atomicAdd(&slots_[i].count, 1u);
        return;
      }
    }
    printf("no room for %" PRIu64 "\n", key);
  }

  __device__ uint32_t count(uint64_t key) const {
    uint32_t i = home(key);
    while (slots_[i].key != key && slots_[i].key != 0) i = (i + 1) % capacity_;
    return slots_[i].count;
  }

 private:
  __device__ uint32_t home(uint64_t key) const {
    return __umulhi(key * UINT64_C(0x9E3779B97F4A7C15) >> 32, capacity_);
  }

  Slot* slots_;
  uint32_t capacity_;
};

__global__ void insert(Slot* slots, uint32_t capacity, const uint64_t* keys, uint32_t n) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) Table(slots, capacity).add(keys[i]);
}

__global__ void lookup(Slot* slots, uint32_t capacity, const uint64_t* keys, uint32_t n, uint32_t* counts) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) counts[i] = Table(slots, capacity).count(keys[i]);
}
