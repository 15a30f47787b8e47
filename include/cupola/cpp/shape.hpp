// How shapes, axes and indices are written.
#ifndef CUPOLA_CPP_SHAPE_HPP
#define CUPOLA_CPP_SHAPE_HPP

#include <cupola/cpp/handle.hpp>
#include <initializer_list>
#include <type_traits>
#include <vector>

namespace cupola {
inline namespace cpp {

namespace internal {

template <class... Types>
using IfIntegers = std::enable_if_t<((std::is_integral_v<Types> && !std::is_same_v<Types, bool>) && ...)>;

}  // namespace internal

// A parameter for sizes, strides or shifts: one integer of any type, several in braces, or a vector.
class Dims {
 public:
  template <class... Sizes, class = internal::IfIntegers<Sizes...>>
  Dims(Sizes... sizes) : values_{static_cast<int64_t>(sizes)...} {}
  template <class Size, class = internal::IfIntegers<Size>>
  Dims(const std::vector<Size>& sizes) : values_(sizes.begin(), sizes.end()) {}

  const int64_t* data() const noexcept { return values_.data(); }
  size_t size() const noexcept { return values_.size(); }

 private:
  std::vector<int64_t> values_;
};

// A parameter for axes: one, several in braces, or a vector. {} is all of them, and an empty vector is none.
class Axes {
 public:
  Axes() = default;
  template <class Axis, class = internal::IfIntegers<Axis>>
  Axes(Axis axis) : Axes({static_cast<int32_t>(axis)}) {}
  Axes(std::initializer_list<int32_t> axes) : values_(axes), listed_(true) {}
  Axes(std::vector<int32_t> axes) : values_(std::move(axes)), listed_(true) {}

  // Null only for all axes, as in C.
  const int32_t* data() const noexcept {
    static constexpr int32_t kUnread = 0;
    if (!listed_) return nullptr;
    return values_.empty() ? &kUnread : values_.data();
  }
  size_t size() const noexcept { return values_.size(); }

 private:
  std::vector<int32_t> values_;
  bool listed_ = false;
};

// One item of an index: a position, range(), kNewAxis or kEllipsis.
class Index {
 public:
  template <class Position, class = internal::IfIntegers<Position>>
  Index(Position position) noexcept : raw_(cupola_index_point(static_cast<int64_t>(position))) {}
  constexpr explicit Index(const cupola_index& raw) noexcept : raw_(raw) {}

  const cupola_index& get() const noexcept { return raw_; }

 private:
  cupola_index raw_;
};

inline constexpr int64_t kOpen = CUPOLA_INDEX_OPEN;
inline constexpr Index kNewAxis(cupola_index{CUPOLA_INDEX_NEW_AXIS, 0, 0, 0, 0});
inline constexpr Index kEllipsis(cupola_index{CUPOLA_INDEX_ELLIPSIS, 0, 0, 0, 0});

// Python's start:stop:step, with kOpen for a bound that is left out.
inline Index range(int64_t start = kOpen, int64_t stop = kOpen, int64_t step = 1) noexcept {
  return Index(cupola_index_range(start, stop, step));
}

}  // namespace cpp
}  // namespace cupola

#endif
