#ifndef VECTOR_MATH_CUH
#define VECTOR_MATH_CUH

#include "cuda_runtime.h"

inline __host__ __device__ float3 xyz(float4 v) { return make_float3(v.x, v.y, v.z); }
inline __host__ __device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline __host__ __device__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
inline __host__ __device__ void operator+=(float3& a, float3 b) { a = {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline __host__ __device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

#endif
