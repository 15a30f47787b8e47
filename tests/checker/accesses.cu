#include "cases.h"

BUG(write_past_the_end, 5, 256, 0, bad_access, "write of element 1024 of argument 2") {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (Fixed ? i < kCount : i <= kCount) out[i] = i;  // here
}

BUG(read_before_the_start, 1, 32, 0, bad_access, "read of element -1 of argument 1") {
  const int i = threadIdx.x;
  if (!Fixed || i > 0) out[i] = in[i - 1];  // here
}

BUG(vector_over_the_end, 1, 1, 0, bad_access, "read of element 1024 of argument 1") {
  struct Three {
    int x, y, z;
  };
  *reinterpret_cast<Three*>(out) = *reinterpret_cast<const Three*>(in + kCount - (Fixed ? 3 : 2));  // here
}

BUG(far_past_the_end, 1, 1, 0, bad_access, "it is in no buffer") {
  out[Fixed ? 0 : long(in[1]) << 40] = 1;  // here
}

BUG(into_another_buffer, 1, 1, 0, bad_access, "it is in another buffer") {
  out[Fixed ? 0 : more.other] = 1;  // here
}

BUG(past_a_pointer_from_memory, 1, 1, 0, bad_access, "byte 4096 of an allocation of 4096 bytes") {
  *out = more.table[0][kCount - Fixed];  // here
}

BUG(null_pointer, 1, 1, 0, bad_access, "null pointer") {
  const int* values = Fixed || in[1] == 0 ? in : nullptr;
  *out = values[2];  // here
}

BUG(atomic_past_the_end, 1, 1, 0, bad_access, "atomic of element 1024 of argument 2") {
  atomicAdd(out + kCount - Fixed, 1);  // here
}

BUG(memset_past_the_end, 1, 1, 0, bad_access, "element 1024 of argument 2") {
  memset(out + 1000, 0, (Fixed ? 24 : 25) * sizeof(int));  // here
}

BUG(released_memory, 1, 1, 0, bad_access, "has been released") {
  *out = (Fixed ? in : more.released)[0];  // here
}

BUG(use_after_free, 1, 1, 0, bad_access, "has been released") {
  volatile int* heap = static_cast<int*>(malloc(16));
  *heap = 1;
  if (!Fixed) free((void*)heap);
  *out = *heap;  // here
  if (Fixed) free((void*)heap);
}

BUG(past_the_heap, 1, 1, 0, bad_access, "byte 16 of an allocation of 16 bytes") {
  volatile int* heap = static_cast<int*>(malloc(4 * in[4]));
  heap[in[4] - Fixed] = 1;  // here
  free((void*)heap);
}

BUG(past_a_shared_array, 1, 32, 0, bad_access, "32") {
  __shared__ int first[32], second[32];
  first[threadIdx.x] = second[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x + !Fixed] + second[0];  // here
}

BUG(past_a_shared_row, 1, 32, 0, bad_access, "index 8") {
  __shared__ int tile[4][8];
  tile[threadIdx.x / 8][threadIdx.x % 8] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[0][threadIdx.x % (Fixed ? 8 : 9)];  // here
}

__device__ __noinline__ int load(const int* values, int index) { return values[index]; }

BUG(past_a_shared_array_by_pointer, 1, 32, 0, bad_access, "read of shared `first[32]`") {
  __shared__ int first[32], second[32];
  first[threadIdx.x] = second[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = load(first, threadIdx.x + !Fixed) + load(second, 0);
}

BUG(past_dynamic_shared_memory, 1, 32, 124, bad_access, "element 31 of dynamic shared memory") {
  extern __shared__ int row[];
  if (!Fixed || threadIdx.x < 31) row[threadIdx.x] = 1;  // here
}

BUG(past_a_local_array, 1, 1, 0, bad_access, "index 4") {
  int window[4];
  for (int i = 0; i < in[Fixed ? 4 : 5]; ++i) window[i] = in[i];  // here
  *out = window[in[1]];
}

__device__ int table[8];
BUG(past_a_device_array, 1, 1, 0, bad_access, "index 8") {
  *out = table[in[Fixed ? 7 : 8]];  // here
}

BUG(misaligned_vector, 1, 1, 0, bad_access, "misaligned access of a `") {
  const int4 four = *reinterpret_cast<const int4*>(in + in[Fixed ? 4 : 2]);  // here
  *out = four.x + four.y + four.z + four.w;
}

BUG(misaligned_shared_double, 1, 1, 64, bad_access, "misaligned access of a `") {
  extern __shared__ int row[];
  *reinterpret_cast<volatile double*>(row + in[Fixed ? 2 : 1]) = 1;  // here
}

BUG(unwritten_global, 1, 32, 0, uninitialized_read, "element 31 of argument 3") {
  if (Fixed || threadIdx.x < 31) fresh[threadIdx.x] = 0;
  __syncthreads();
  out[threadIdx.x] = fresh[31 - threadIdx.x];  // here
}

BUG(atomic_with_no_memset, 2, 32, 0, uninitialized_read, "element 0 of argument 3") {
  atomicAdd(Fixed ? out : fresh, 1);  // here
}

BUG(unwritten_shared, 1, 32, 0, uninitialized_read, "shared `halo[32]`") {
  __shared__ int halo[33];
  halo[threadIdx.x] = 1;
  if (Fixed && threadIdx.x == 0) halo[32] = 0;
  __syncthreads();
  out[threadIdx.x] = halo[threadIdx.x + 1];  // here
}

BUG(shared_from_an_earlier_block, 3, 1, 0, uninitialized_read, "shared `carry`") {
  __shared__ volatile int carry;
  if (Fixed || blockIdx.x == 0) carry = 1;
  out[blockIdx.x] = carry;  // here
}

BUG(ptx_load_past_a_shared_array, 1, 32, 0, bad_access, "shared `row[32]`") {
  __shared__ int row[32];
  row[threadIdx.x] = 1;
  const unsigned at = __cvta_generic_to_shared(row + threadIdx.x) + (Fixed ? 0 : 4 * (threadIdx.x / 31));
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(out[threadIdx.x]) : "r"(at) : "memory");  // here
}
