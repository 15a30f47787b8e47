// One step of the heat equation in three dimensions. A block marches along z, with its plane and a halo in
// shared memory. Outside the volume the temperature is zero.
#define BX 8
#define BY 4
#define AT(x, y, z) ((x) + size.x * ((y) + size.y * (z)))

__device__ float sample(const float* u, int3 size, int x, int y, int z) {
  const bool inside = x >= 0 && x < size.x && y >= 0 && y < size.y && z >= 0 && z < size.z;
  return inside ? u[AT(x, y, z)] : 0.0f;
}

extern "C" __global__ void heat_step(const float* u, float* next, int nx, int ny, int nz, float rate) {
  __shared__ float plane[BY + 2][BX + 2];
  const int3 size = make_int3(nx, ny, nz);
  const int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
  const int i = threadIdx.x + 1, j = threadIdx.y + 1;

  float below = 0.0f, here = sample(u, size, x, y, 0);
  for (int z = 0; z < nz; z++) {
    const float above = sample(u, size, x, y, z + 1);
    plane[j][i] = here;
    if (i == 1) plane[j][0] = sample(u, size, x - 1, y, z);
    if (i == BX) plane[j][BX + 1] = sample(u, size, x + 1, y, z);
    if (j == 1) plane[0][i] = sample(u, size, x, y - 1, z);
    if (j == BY) plane[BY + 1][i] = sample(u, size, x, y + 1, z);
    __syncthreads();
    const float around =
        plane[j][i - 1] + plane[j][i + 1] + plane[j - 1][i] + plane[j + 1][i] + below + above;
    if (x < nx && y < ny) next[AT(x, y, z)] = here + rate * (around - 6 * here);
    __syncthreads();
    below = here;
    here = above;
  }
}
