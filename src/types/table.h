// The one table of element types. Names, layouts, limits, conversions and device code all come from it.
#pragma once

#include <cupola/type.h>

#include <array>
#include <string_view>

#include "types/device/cupola/minifloat.cuh"

namespace cupola {

// Compute capabilities are written as 90 for 9.0.
constexpr int kAlways = 0;

// The first compute capability whose hardware has instructions for each use.
struct NativeSince {
  int conversion = kAlways;
  int arithmetic = kAlways;
  int dot_product = kAlways;
  int atomic_add = kAlways;
};

struct TypeRow {
  cupola_type id;
  std::string_view name;
  std::string_view numpy_name;
  std::string_view cuda_name;  // the type in the toolkit's headers, or the C++ one
  cupola_type_kind kind;
  uint8_t size;
  uint8_t bits;
  cupola_type_uses uses;
  FloatFormat format{};
  NativeSince native{};
  cupola_type unpacked = CUPOLA_TYPE_NONE;  // for a packed pair, the type of each half
};

namespace type_table {

using enum FloatSpecials;
constexpr cupola_type_kind kFloat = CUPOLA_KIND_FLOAT;
constexpr cupola_type_kind kComplex = CUPOLA_KIND_COMPLEX;
constexpr cupola_type_kind kSigned = CUPOLA_KIND_SIGNED;
constexpr cupola_type_kind kUnsigned = CUPOLA_KIND_UNSIGNED;

constexpr cupola_type_uses kStored = CUPOLA_USE_CONVERSION | CUPOLA_USE_BUFFER;
constexpr cupola_type_uses kNumber = kStored | CUPOLA_USE_ARITHMETIC | CUPOLA_USE_DOT_PRODUCT;
constexpr cupola_type_uses kAdded = kNumber | CUPOLA_USE_ATOMIC_LOAD_STORE | CUPOLA_USE_ATOMIC_ADD;
constexpr cupola_type_uses kAtomic = kAdded | CUPOLA_USE_ATOMIC_MIN_MAX;

// In the order of the ids, which is also a scalar pack's.
// clang-format off
inline constexpr auto kRows = std::to_array<TypeRow>({
  {CUPOLA_E2M1,   "e2m1",   "float4_e2m1fn",    "__nv_fp4_e2m1",   kFloat,    1, 4,  kStored, {2, 1, none},         {100}},
  {CUPOLA_E2M3,   "e2m3",   "float6_e2m3fn",    "__nv_fp6_e2m3",   kFloat,    1, 6,  kStored, {2, 3, none},         {100}},
  {CUPOLA_E3M2,   "e3m2",   "float6_e3m2fn",    "__nv_fp6_e3m2",   kFloat,    1, 6,  kStored, {3, 2, none},         {100}},
  {CUPOLA_E4M3,   "e4m3",   "float8_e4m3fn",    "__nv_fp8_e4m3",   kFloat,    1, 8,  kStored, {4, 3, nan_only},     {89}},
  {CUPOLA_E5M2,   "e5m2",   "float8_e5m2",      "__nv_fp8_e5m2",   kFloat,    1, 8,  kStored, {5, 2, ieee},         {89}},
  {CUPOLA_UE8M0,  "ue8m0",  "float8_e8m0fnu",   "__nv_fp8_e8m0",   kFloat,    1, 8,  kStored, {8, 0, power_of_two}, {100}},
  {CUPOLA_F16,    "f16",    "float16",          "__half",          kFloat,    2, 16, kAdded,  {5, 10, ieee},        {kAlways, 53, 53, 70}},
  {CUPOLA_BF16,   "bf16",   "bfloat16",         "__nv_bfloat16",   kFloat,    2, 16, kAdded,  {8, 7, ieee},         {80, 80, 80, 90}},
  {CUPOLA_FLEX32, "flex32", "flex32",           "float",           kFloat,    4, 32, kAdded,  {8, 23, ieee}},
  {CUPOLA_F32,    "f32",    "float32",          "float",           kFloat,    4, 32, kAdded,  {8, 23, ieee}},
  {CUPOLA_TF32,   "tf32",   "tf32",             "float",           kFloat,    4, 32, kStored, {8, 10, ieee},        {80}},
  {CUPOLA_F64,    "f64",    "float64",          "double",          kFloat,    8, 64, kAdded,  {11, 52, ieee},       {.atomic_add = 60}},
  {CUPOLA_I8,     "i8",     "int8",             "signed char",     kSigned,   1, 8,  kNumber, {},                   {.dot_product = 61}},
  {CUPOLA_I16,    "i16",    "int16",            "short",           kSigned,   2, 16, kNumber},
  {CUPOLA_I32,    "i32",    "int32",            "int",             kSigned,   4, 32, kAtomic},
  {CUPOLA_I64,    "i64",    "int64",            "long long",       kSigned,   8, 64, kAtomic},
  {CUPOLA_U8,     "u8",     "uint8",            "unsigned char",   kUnsigned, 1, 8,  kNumber, {},                   {.dot_product = 61}},
  {CUPOLA_U16,    "u16",    "uint16",           "unsigned short",  kUnsigned, 2, 16, kNumber},
  {CUPOLA_U32,    "u32",    "uint32",           "unsigned int",    kUnsigned, 4, 32, kAtomic},
  {CUPOLA_U64,    "u64",    "uint64",           "unsigned long long", kUnsigned, 8, 64, kAtomic},
  {CUPOLA_BOOL,   "bool",   "bool",             "bool",     CUPOLA_KIND_BOOL, 1, 8,  kStored},
  {CUPOLA_E2M1X2, "e2m1x2", "float4_e2m1fn_x2", "__nv_fp4x2_e2m1", kFloat,    1, 8,  kStored, {2, 1, none},         {100}, CUPOLA_E2M1},
  {CUPOLA_C64,    "c64",    "complex64",        "cuFloatComplex",  kComplex,  8, 64, kNumber, {8, 23, ieee}},
  {CUPOLA_C128,   "c128",   "complex128",       "cuDoubleComplex", kComplex, 16, 128, kNumber, {11, 52, ieee}},
});
// clang-format on

}  // namespace type_table
}  // namespace cupola
