// C = A B for halves, with sums in floats. While the tensor cores multiply one pair of tiles, cp.async
// fetches the next. It needs sm_80, and sizes that are multiples of 32.
#include <cuda_fp16.h>

constexpr int kTile = 32;
// With 8 more halves in a row, the rows of an ldmatrix are in different banks.
using Tile = half[kTile][kTile + 8];

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Each of the block's 128 threads copies 16 bytes.
__device__ void fetch(Tile& tile, const half* corner, int stride) {
  const int row = threadIdx.x / 4, column = threadIdx.x % 4 * 8;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&tile[row][column])),
               "l"(corner + row * stride + column)
               : "memory");
}

// A block makes one tile of C, and each of its four warps a quarter of that. All three are in row-major
// order.
__global__ void matmul(float* c, const half* a, const half* b, int columns, int depth) {
  __shared__ __align__(16) Tile a_tiles[2], b_tiles[2];
  const int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 16, left = threadIdx.x / 32 % 2 * 16;
  const auto start_fetching = [&](int step) {
    if (step * kTile < depth) {
      fetch(a_tiles[step % 2], a + (blockIdx.y * depth + step) * kTile, depth);
      fetch(b_tiles[step % 2], b + (step * columns + blockIdx.x) * kTile, columns);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  };

  float sums[2][4] = {};
  start_fetching(0);
  for (int step = 0; step * kTile < depth; ++step) {
    start_fetching(step + 1);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    for (int k = 0; k < kTile; k += 16) {
      unsigned x[4], y[4];
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                   : "r"(shared_address(&a_tiles[step % 2][top + lane % 16][k + lane / 16 * 8]))
                   : "memory");
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(y[0]), "=r"(y[1]), "=r"(y[2]), "=r"(y[3])
                   : "r"(shared_address(&b_tiles[step % 2][k + lane % 16][left + lane / 16 * 8]))
                   : "memory");
      for (int side = 0; side < 2; ++side) {
        asm volatile(
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(sums[side][0]), "+f"(sums[side][1]), "+f"(sums[side][2]), "+f"(sums[side][3])
            : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[2 * side]), "r"(y[2 * side + 1]));
      }
    }
    __syncthreads();  // the next step fetches into these tiles
  }

  for (int side = 0; side < 2; ++side) {
    for (int i = 0; i < 4; ++i) {
      const int row = blockIdx.y * kTile + top + i / 2 * 8 + lane / 4;
      c[row * columns + blockIdx.x * kTile + left + side * 8 + lane % 4 * 2 + i % 2] = sums[side][i];
    }
  }
}
