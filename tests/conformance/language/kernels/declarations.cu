// Kernels and variables, declared in many ways. Each kernel writes a number of its own.

// clang-format off
struct Point { int x, y; };
template <int A, int B> struct Sum { static constexpr int value = A + B; };
__device__ int twice(int x) { return 2 * x; }

__device__ int plain = 1, shifted = 1 << 1, compared = 2 < 3 ? 3 : 0, summed = Sum<1, 3>::value, braced{5};
__device__ int parenthesized(6);
static __device__ int internal = 7;
int __constant__ type_first = 8;
__device__ __constant__ int both = 9;
__managed__ int managed = 10;
volatile __device__ __align__(64) int aligned = 11;
namespace outer { namespace inner { __device__ int nested = 12; } extern __device__ int qualified; }
__device__ int outer::qualified = 13;
extern "C" { __device__ int linked = 14; }
__constant__ int table[][2] = {{1, 2}, {3, 4}};
__device__ const int fixed[] = {5, 6};
__device__ struct Point point{7, 8};
__device__ struct { int a, b; } unnamed = {9, 10};
__device__ int (*operation)(int) = twice;

// Keeps a compiler from dropping those that have internal linkage.
__global__ void use_variables(int* out, int i) {
  *out = internal++ + fixed[i] + table[i][i] + operation(plain);
}

__global__ void overloaded(int* out) { *out = 1; }
__global__ void overloaded(int* out, float) { *out = 2; }
static __global__ void static_first(int* out) { *out = 3; }
__global__ static void static_second(int* out) { *out = 4; }
void __global__ void_first(int* out) { *out = 5; }
namespace outer { namespace inner { __global__ void in_namespace(int* out) { *out = 6; } } }
namespace { __global__ void in_anonymous(int* out) { *out = 7; } }
extern "C" { __global__ void in_block(int* out) { *out = 8; } }
__global__ void declared_first(int*);
__global__ void declared_first(int* out) { *out = 9; }
namespace outer { using Out = int*; __global__ void defined_outside(Out); }
__global__ void outer::defined_outside(Out out) { *out = 10; }
__global__ auto trailing(int* out) -> void { *out = 11; }
extern "C" __global__ void __launch_bounds__(64, 2) bounded(int* out) { *out = 12; }
__global__ __noinline__ void not_inlined(int* out) { *out = 13; }

template <int Value, class T = int> __global__ void generic(T* out) { *out = Value; }
template __global__ void generic<14>(int*);
template __global__ void generic<15, int>(int*);
template <> __global__ void generic<0, int>(int* out) { *out = 16; }

__global__ void with_default(int* out, int value = Sum<1, 2>::value) { *out = value; }
__global__ void by_reference(int* out, const __grid_constant__ Point p) { *out = (&p)->x * p.y; }
// clang-format on
