#include <curand_kernel.h>

__global__ void first_word(unsigned* out) {
  curandStatePhilox4_32_10_t state;
  curand_init(0, 0, 0, &state);
  *out = curand(&state);
}
