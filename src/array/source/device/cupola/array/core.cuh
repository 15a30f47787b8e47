// What every generated kernel uses: index arithmetic, vector loads and stores, and conversions. Like the
// other files here it includes no toolkit header, and compiles for a GPU and for the host.
#pragma once

#ifdef __CUPOLA_HOST__
#define CUPOLA_KERNEL(...) extern "C" __global__ __noinline__ void
#define CUPOLA_CALLED inline
#define CUPOLA_ROLLED
#define CUPOLA_UNROLL
#ifdef __clang__
#define CUPOLA_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define CUPOLA_INDEPENDENT _Pragma("GCC ivdep")
#endif
#pragma GCC diagnostic error "-Wreturn-type"
#else
#define CUPOLA_KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)
#define CUPOLA_CALLED __device__ __noinline__
#define CUPOLA_ROLLED _Pragma("unroll 1")
#define CUPOLA_UNROLL _Pragma("unroll")
#define CUPOLA_INDEPENDENT
#pragma nv_diag_error 940                         // a missing return statement
#pragma nv_diag_suppress 111, 128, 177, 186, 550  // what is unused, and tests of an unsigned type's sign
#endif

#define CUPOLA_INLINE __device__ inline __attribute__((always_inline))

namespace cupola::array {

using i64 = long long;
using u64 = unsigned long long;

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class A>
inline constexpr bool kIsSame<A, A> = true;
template <class T>
inline constexpr bool kIsReal = kIsSame<T, float> || kIsSame<T, double>;

template <int Size>
struct UnsignedOf;
template <>
struct UnsignedOf<1> {
  using type = unsigned char;
};
template <>
struct UnsignedOf<2> {
  using type = unsigned short;
};
template <>
struct UnsignedOf<4> {
  using type = unsigned;
};
template <>
struct UnsignedOf<8> {
  using type = u64;
};
template <>
struct UnsignedOf<16> {
  using type = uint4;
};
template <int Size>
using Bits = typename UnsignedOf<Size>::type;

template <class To, class From>
CUPOLA_INLINE To bit_cast(From from) {
  // Memory that is shared with NumPy may hold any byte for true.
  if constexpr (kIsSame<To, bool>) return from != 0;
  union {
    From from;
    To to;
  } both{from};
  return both.to;
}

// For a float, infinity.
template <class T>
CUPOLA_INLINE T highest() {
  if constexpr (kIsReal<T>) {
    return bit_cast<float>(0x7f800000U);
  } else {
    return static_cast<T>(~u64{0} >> (64 - 8 * sizeof(T) + (static_cast<T>(-1) < 0 ? 1 : 0)));
  }
}

template <class T>
CUPOLA_INLINE T lowest() {
  if constexpr (kIsReal<T>) {
    return -highest<T>();
  } else {
    return static_cast<T>(static_cast<T>(-1) < 0 ? -static_cast<i64>(highest<T>()) - 1 : 0);
  }
}

// A float saturates, and NaN gives 0.
template <class To, class From>
CUPOLA_INLINE To to_integer(From value) {
  if (value != value) return 0;
  if (value <= static_cast<From>(lowest<To>())) return lowest<To>();
  return value >= static_cast<From>(highest<To>()) ? highest<To>() : static_cast<To>(value);
}

template <class Index>
CUPOLA_INLINE Index smaller(Index a, Index b) {
  return b < a ? b : a;
}

// Division by multiplication (Granlund and Montgomery), for a value that is not negative.
CUPOLA_INLINE int divide(int value, unsigned magic, int shift) {
  return static_cast<int>((__umulhi(static_cast<unsigned>(value), magic) + value) >> shift);
}
CUPOLA_INLINE i64 divide(i64 value, u64 magic, int shift) {
  return static_cast<i64>((__umul64hi(static_cast<u64>(value), magic) + value) >> shift);
}

// Only a u64 has values that an i64 would take for negative ones.
template <class Given>
constexpr bool kIsU64 = false;
template <>
constexpr bool kIsU64<u64> = true;

template <class Given>
CUPOLA_INLINE bool is_in_range(Given given, i64 size) {
  const i64 index = static_cast<i64>(given);
  return index >= (kIsU64<Given> ? 0 : -size) && index < size;
}

// An index that is out of range gives 0. Its `report`, if any, gets the index and then a flag: 2 for a u64,
// and else 1.
template <class Given, class Index>
CUPOLA_INLINE Index wrap_index(Given given, Index size, volatile i64* report = nullptr) {
  const i64 index = static_cast<i64>(given);
  if (is_in_range(given, size)) return static_cast<Index>(index < 0 ? index + size : index);
  if (report != nullptr) {
    report[1] = index;
    report[0] = kIsU64<Given> ? 2 : 1;
  }
  return 0;
}

// Each kernel starts with this. In a graph, the kernel before it may still be running, and the one after it
// is then let in to wait likewise. That hides most of the gap between two kernels.
CUPOLA_INLINE void await_earlier_work() {
#if __CUDA_ARCH__ >= 900 && !defined __CUPOLA_HOST__
  asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// No load goes through the read-only cache, since the inputs may still be written when a kernel starts.
enum Load {
  kPlain,
  kEarly,  // where it is written: a compiler would move it down to its use, past the other loads
};

#ifndef __CUPOLA_HOST__
CUPOLA_INLINE void load_early(const uint4* from, uint4& to) {
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
               : "l"(from));
}
CUPOLA_INLINE void load_early(const u64* from, u64& to) {
  asm volatile("ld.global.u64 %0, [%1];" : "=l"(to) : "l"(from));
}
CUPOLA_INLINE void load_early(const unsigned* from, unsigned& to) {
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(to) : "l"(from));
}
CUPOLA_INLINE void load_early(const unsigned short* from, unsigned short& to) {
  asm volatile("ld.global.u16 %0, [%1];" : "=h"(to) : "l"(from));
}
CUPOLA_INLINE void load_early(const unsigned char* from, unsigned char& to) {
  unsigned word;
  asm volatile("ld.global.u8 %0, [%1];" : "=r"(word) : "l"(from));
  to = static_cast<unsigned char>(word);
}
#endif

template <Load How, class T>
CUPOLA_INLINE T load(const T* address) {
#ifndef __CUPOLA_HOST__
  if constexpr (How == kEarly) {
    Bits<sizeof(T)> bits;
    load_early(reinterpret_cast<const Bits<sizeof(T)>*>(address), bits);
    return bit_cast<T>(bits);
  }
#endif
  if constexpr (kIsSame<T, bool>) return *reinterpret_cast<const unsigned char*>(address) != 0;
  return *address;
}

// The elements of one vector access. They stay packed in whole words, so that nothing waits for a load until
// a lane is used.
template <class T, int Lanes>
struct Pack {
  static constexpr int kBytes = sizeof(T) * Lanes;
  static constexpr int kWordBytes = sizeof(T) > 4 ? sizeof(T) : (kBytes < 4 ? kBytes : 4);
  static constexpr int kLanesPerWord = kWordBytes / sizeof(T);
  using Word = Bits<kWordBytes>;

  Word words[kBytes / kWordBytes];

  CUPOLA_INLINE T operator[](int lane) const {
    return bit_cast<T>(static_cast<Bits<sizeof(T)>>(words[lane / kLanesPerWord] >> shift(lane)));
  }
  // The lane must be zero.
  CUPOLA_INLINE void set(int lane, T value) {
    words[lane / kLanesPerWord] |= static_cast<Word>(bit_cast<Bits<sizeof(T)>>(value)) << shift(lane);
  }
  CUPOLA_INLINE static int shift(int lane) { return lane % kLanesPerWord * 8 * sizeof(T); }
};

// Only the first `count` lanes exist.
template <Load How, int Lanes, class T>
CUPOLA_INLINE Pack<T, Lanes> load_pack(const T* address, int count = Lanes) {
  if (count == Lanes)
    return bit_cast<Pack<T, Lanes>>(load<How>(reinterpret_cast<const Bits<sizeof(T) * Lanes>*>(address)));
  Pack<T, Lanes> pack{};
  CUPOLA_UNROLL
  for (int lane = 0; lane < Lanes - 1; ++lane) {
    if (lane < count) pack.set(lane, load<How>(address + lane));
  }
  return pack;
}

template <class T, int Lanes>
CUPOLA_INLINE void store_pack(T* address, Pack<T, Lanes> pack, int count = Lanes) {
  using Whole = Bits<sizeof(T) * Lanes>;
  if (count == Lanes) {
    *reinterpret_cast<Whole*>(address) = bit_cast<Whole>(pack);
    return;
  }
  CUPOLA_UNROLL
  for (int lane = 0; lane < Lanes - 1; ++lane) {
    if (lane < count) address[lane] = pack[lane];
  }
}

}  // namespace cupola::array
