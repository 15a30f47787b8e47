// nvcuda::wmma, whose matrices are spread over the fragments of a warp's lanes.
//
// CUDA leaves the layout open, and this one is that of PTX's mma. A matrix is made of tiles with 8 rows, in
// each of which lane 4r + q has the q-th quarter of row r. B is kept as its transpose.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

// Rounds to 10 bits after the point, and a tie away from 0.
inline float __float_to_tf32(float value) {
  return value != value ? value : __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1fffU);
}

namespace internal {

// A unit is what a fragment stores: one element, or a word of several that are narrower than a byte.
template <class Unit, class Sum, int Packed = 1>
struct Units {
  using unit = Unit;
  using sum = Sum;
  static constexpr int kPacked = Packed;
  static Unit filled(Unit value) { return value; }
  static Sum product(Unit a, Unit b) { return Sum(a) * Sum(b); }
};

struct Bits : Units<unsigned, long long, 32> {
  static unsigned filled(unsigned value) { return -(value & 1); }
};

template <class Unit>
struct Nibbles : Units<Unit, long long, 8> {
  static Unit filled(Unit value) { return (value & 15) * 0x11111111U; }
  static long long product(Unit a, Unit b) {
    long long sum = 0;
    for (int shift = 0; shift < 32; shift += 4)
      sum += (Unit(unsigned(a) << shift) >> 28) * (Unit(unsigned(b) << shift) >> 28);
    return sum;
  }
};

// clang-format off
template <class T> struct Element;
template <> struct Element<__half> : Units<__half, float> {};
template <> struct Element<__nv_bfloat16> : Units<__nv_bfloat16, float> {};
template <> struct Element<float> : Units<float, float> {};
template <> struct Element<double> : Units<double, double> {};
template <> struct Element<signed char> : Units<signed char, long long> {};
template <> struct Element<unsigned char> : Units<unsigned char, long long> {};
template <> struct Element<int> : Units<int, long long> {};
template <> struct Element<experimental::precision::u4> : Nibbles<unsigned> {};
template <> struct Element<experimental::precision::s4> : Nibbles<int> {};
template <> struct Element<experimental::precision::b1> : Bits {};

template <class A, class B> constexpr bool kIsSame = false;
template <class A> constexpr bool kIsSame<A, A> = true;
// clang-format on

template <>
struct Element<precision::tf32> : Units<float, float> {
  static float cut(float value) { return __uint_as_float(__float_as_uint(value) & ~0x1fffU); }
  static float product(float a, float b) { return cut(a) * cut(b); }
};

// Where the units of a fragment are in its matrix.
template <class Use, int M, int N, int K, class T>
struct Layout {
  using Unit = typename Element<T>::unit;
  static constexpr bool kIsSum = kIsSame<Use, accumulator>, kIsB = kIsSame<Use, matrix_b>;
  static constexpr int kRows = kIsB ? N : M;
  static constexpr int kColumns = kIsSum ? N : K / Element<T>::kPacked;
  static constexpr int kInQuarter = kIsSum ? 2 : sizeof(Unit) < 4 ? 4 / sizeof(Unit) : 1;
  static constexpr int kCount = kRows * kColumns / warpSize;
  // As on a GPU, a factor of halves repeats its units to fill 16.
  static constexpr int kStored = !kIsSum && kIsSame<T, __half> ? 16 : kCount;

  // Tiles go down the rows of A and of the sums first, and along those of B's transpose.
  static constexpr int kDown = kRows / 8, kAcross = kColumns / 4 / kInQuarter;
  static int row(int lane, int index) {
    const int tile = index / kInQuarter;
    return (kIsB ? tile / kAcross : tile % kDown) * 8 + lane / 4;
  }
  static int column(int lane, int index) {
    const int tile = index / kInQuarter;
    return ((kIsB ? tile % kAcross : tile / kDown) * 4 + lane % 4) * kInQuarter + index % kInQuarter;
  }
  // `stride` is in elements.
  static unsigned long offset(int index, unsigned stride, bool is_row_major) {
    const int lane = cupola_host::lane();
    const unsigned long units = stride / Element<T>::kPacked;
    return is_row_major != kIsB ? row(lane, index) * units + column(lane, index)
                                : column(lane, index) * units + row(lane, index);
  }
};

CUPOLA_UNCHECKED const unsigned long long* meet(unsigned long long own = 0) {
  const cupola_host::Gathered all = cupola_host::exchange(~0U, own);
  if (all.lanes != ~0U) cupola_host::trap("it used nvcuda::wmma without all 32 lanes of its warp");
  return all.values;
}

// The matrix of all the lanes' fragments.
template <class Places>
struct Matrix {
  using Unit = typename Places::Unit;

  CUPOLA_UNCHECKED explicit Matrix(const Unit* own) {
    constexpr int kInWord = Places::kCount * sizeof(Unit) < 8 ? Places::kCount : 8 / sizeof(Unit);
    for (int first = 0; first < Places::kCount; first += kInWord) {
      unsigned long long word = 0;
      __builtin_memcpy(&word, own + first, kInWord * sizeof(Unit));
      const unsigned long long* words = meet(word);
      for (int lane = 0; lane < warpSize; ++lane) {
        for (int i = 0; i < kInWord; ++i) {
          __builtin_memcpy(
              static_cast<void*>(&at[Places::row(lane, first + i)][Places::column(lane, first + i)]),
              reinterpret_cast<const char*>(words + lane) + i * sizeof(Unit), sizeof(Unit));
        }
      }
    }
  }

  Unit at[Places::kRows][Places::kColumns];
};

template <class Fragment>
void load(Fragment& fragment, const void* memory, unsigned stride, bool is_row_major) {
  using Places = typename Fragment::places;
  meet();
  for (int i = 0; i < Places::kStored; ++i) {
    fragment.x[i] =
        i < Places::kCount
            ? static_cast<const typename Places::Unit*>(memory)[Places::offset(i, stride, is_row_major)]
            : fragment.x[i - Places::kCount];
  }
}

// clang-format off
template <class T, class Sum> T settled(Sum sum, bool /*saturates*/) { return T(sum); }
// clang-format on
template <>
inline int settled<int>(long long sum, bool saturates) {
  return saturates && sum != int(sum) ? (sum < 0 ? -__INT_MAX__ - 1 : __INT_MAX__) : int(sum);
}

// A GPU leaves open how it rounds the sums. These have the precision of the products until the end.
template <class Sum, class D, class A, class B, class C, class Product>
void multiply_add(D& d, const A& a, const B& b, const C& c, bool saturates, Product product) {
  const Matrix<typename A::places> left(a.x);
  const Matrix<typename B::places> right(b.x);
  const int lane = cupola_host::lane();
  for (int i = 0; i < D::num_elements; ++i) {
    const int row = D::places::row(lane, i), column = D::places::column(lane, i);
    Sum sum = Sum(c.x[i]);
    for (int k = 0; k < A::places::kColumns; ++k) sum += product(left.at[row][k], right.at[column][k]);
    d.x[i] = settled<typename D::element_type>(sum, saturates);
  }
}

}  // namespace internal

template <class Use, int M, int N, int K, class T, class Order = void>
struct alignas(8) fragment {
  using places = internal::Layout<Use, M, N, K, T>;
  using element_type = T;
  using storage_element_type = typename places::Unit;
  enum { num_storage_elements = places::kStored };
  enum { num_elements = places::kStored * internal::Element<T>::kPacked };

  storage_element_type x[num_storage_elements];
};

template <class Use, int M, int N, int K, class T, class Order>
void fill_fragment(fragment<Use, M, N, K, T, Order>& target,
                   const typename internal::Element<T>::unit& value) {
  for (auto& unit : target.x) unit = internal::Element<T>::filled(value);
}

template <class Use, int M, int N, int K, class T, class Order>
void load_matrix_sync(fragment<Use, M, N, K, T, Order>& target, const void* memory, unsigned stride) {
  static_assert(!internal::kIsSame<Use, accumulator>, "to load an accumulator needs a layout_t");
  internal::load(target, memory, stride, internal::kIsSame<Order, row_major>);
}

template <int M, int N, int K, class T>
void load_matrix_sync(fragment<accumulator, M, N, K, T>& target, const T* memory, unsigned stride,
                      layout_t layout) {
  internal::load(target, memory, stride, layout == mem_row_major);
}

template <int M, int N, int K, class T>
void store_matrix_sync(T* memory, const fragment<accumulator, M, N, K, T>& source, unsigned stride,
                       layout_t layout) {
  using Places = internal::Layout<accumulator, M, N, K, T>;
  internal::meet();
  for (int i = 0; i < Places::kCount; ++i)
    memory[Places::offset(i, stride, layout == mem_row_major)] = source.x[i];
  internal::meet();
}

template <int M, int N, int K, class D, class T, class OrderA, class OrderB, class C>
void mma_sync(fragment<accumulator, M, N, K, D>& d, const fragment<matrix_a, M, N, K, T, OrderA>& a,
              const fragment<matrix_b, M, N, K, T, OrderB>& b, const fragment<accumulator, M, N, K, C>& c,
              bool saturates = false) {
  using Element = internal::Element<T>;
  internal::multiply_add<typename Element::sum>(d, a, b, c, saturates,
                                                [](auto x, auto y) { return Element::product(x, y); });
}

template <int M, int N, int K>
void bmma_sync(fragment<accumulator, M, N, K, int>& d,
               const fragment<matrix_a, M, N, K, experimental::precision::b1, row_major>& a,
               const fragment<matrix_b, M, N, K, experimental::precision::b1, col_major>& b,
               const fragment<accumulator, M, N, K, int>& c,
               experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
               experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  internal::multiply_add<long long>(d, a, b, c, false, [=](unsigned x, unsigned y) {
    return __builtin_popcount(operation == experimental::bmmaBitOpXOR ? x ^ y : x & y);
  });
}

}  // namespace wmma
}  // namespace nvcuda
