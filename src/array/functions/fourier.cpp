// Fourier transforms along any axes. The device's library takes up to three at once, which must be the last.
#include <cmath>
#include <numeric>

#include "array/functions/functions.h"

namespace cupola::array {
namespace {

using FftKind = backend::Fft::Kind;

class Transform {
 public:
  Transform(Invocation& invocation, std::string_view operation, const Operand& array,
            std::span<const int64_t> sizes, const AxisList& axes, FftKind kind)
      : invocation_(invocation), type_(complex_for(as_inexact(array).type())) {
    require_arithmetic(operation, array);
    const size_t rank = array.layout.rank();
    to_axis_set(operation, axes, array.shape(), rank);
    const size_t count = axes ? axes->size() : sizes.empty() ? rank : sizes.size();
    if ((!sizes.empty() && sizes.size() != count) || count > rank ||
        (count == 0 && kind >= FftKind::from_real))
      fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": it needs axes of shape ", to_string(array.shape()),
           ", and no sizes or one for each");
    for (size_t i = 0; i < count; ++i) {
      const size_t axis = axes ? to_axis(operation, (*axes)[i], array.shape()) : rank - count + i;
      int64_t size = sizes.empty() || sizes[i] == -1 ? array.shape()[axis] : sizes[i];
      if (sizes.empty() && kind == FftKind::to_real && i + 1 == count) size = 2 * (size - 1);
      if (size < 1 || size > kMaxCount)
        fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": a transform cannot have ", size, " points");
      axes_.push_back({static_cast<int32_t>(axis), size});
      points_ *= static_cast<double>(size);
    }
  }

  // What the result is multiplied by.
  double scale(std::string_view norm, bool is_inverse) const {
    const size_t which = choose("fft", "norm", norm, {"backward", "forward", "ortho"});
    if (norm == "ortho") return 1 / std::sqrt(points_);
    return (which == 0) == is_inverse ? 1 / points_ : 1;
  }

  Operand of_complex(const Operand& array, FftKind kind) {
    return along_the_rest(resized(cast(array, type_)), kind);
  }

  Operand of_real(const Operand& array) {
    const Operand values = resized(cast(array, type_.part()));
    if (axes_.back().size == 1) return along_the_rest(cast(values, type_), FftKind::forward);
    return along_the_rest(along_last_few(values, FftKind::from_real, kMostAxes), FftKind::forward);
  }

  Operand to_real(const Operand& array, double factor) {
    const Axis last = axes_.back();
    const int64_t half = last.size / 2 + 1;
    axes_.back().size = half;
    const Operand halves = resized(cast(array, type_));
    axes_.pop_back();
    const Operand lines = moved(along_the_rest(halves, FftKind::inverse), last.axis, -1);
    // The first and the middle frequency of real data are real, and libraries differ in what they do
    // otherwise. The routine overwrites this new value, and so not the caller's.
    const Operand places = positions({half});
    const Operand imaginary =
        where(equal(places, 0) | equal(2 * places, last.size), 0, element(CUPOLA_OP_IMAG, lines));
    const Operand real = element(CUPOLA_OP_REAL, lines) * factor;
    if (last.size == 1) return moved(real, -1, last.axis);
    axes_ = {last};
    return along_last_few(moved(element(CUPOLA_OP_MAKE_COMPLEX, real, imaginary * factor), -1, last.axis),
                          FftKind::to_real, 1);
  }

 private:
  static constexpr size_t kMostAxes = 3;

  struct Axis {
    int32_t axis;
    int64_t size;
  };

  // Cut, or with zeros after it.
  Operand resized(Operand operand) const {
    for (const auto& [axis, size] : axes_) {
      Dims missing = operand.shape();
      const int64_t given =
          std::exchange(missing[static_cast<size_t>(axis)], size - size_along(operand, axis));
      operand = size <= given ? slice(operand, axis, 0, size)
                              : joined({operand, constant(operand.type(), 0, missing)}, axis);
    }
    return operand;
  }

  Operand along_the_rest(Operand operand, FftKind kind) {
    std::erase_if(axes_, [](const Axis& each) { return each.size == 1; });
    std::ranges::sort(axes_, {}, &Axis::axis);
    while (!axes_.empty()) operand = along_last_few(operand, kind, kMostAxes);
    return operand;
  }

  // It takes those off the list.
  Operand along_last_few(const Operand& operand, FftKind kind, size_t most) {
    backend::Fft routine{type_.id(), kind};
    std::vector<int32_t> sources;
    for (; !axes_.empty() && sources.size() < most; axes_.pop_back()) {
      if (axes_.back().size == 1) continue;
      sources.insert(sources.begin(), axes_.back().axis);
      routine.sizes.insert(routine.sizes.begin(), axes_.back().size);
    }
    std::vector<int32_t> places(sources.size());
    std::iota(places.begin(), places.end(), -static_cast<int32_t>(places.size()));
    const Operand input = operand.viewed(moveaxis(operand.layout, sources, places));
    Dims shape = input.shape();
    routine.count = count_of(Dims(shape.first(shape.size() - places.size())));
    shape.back() = kind == FftKind::from_real ? routine.sizes.back() / 2 + 1 : routine.sizes.back();
    const Operand output =
        invocation_.call(routine, {input}, {kind == FftKind::to_real ? type_.part() : type_, shape});
    return output.viewed(moveaxis(output.layout, places, sources));
  }

  Invocation& invocation_;
  Type type_;
  std::vector<Axis> axes_;  // that are still to be transformed
  double points_ = 1;
};

// Part by part, since a complex product would make NaN of an infinity.
Operand scaled_by(const Operand& values, double factor) {
  if (factor == 1) return values;
  return element(CUPOLA_OP_MAKE_COMPLEX, element(CUPOLA_OP_REAL, values) * factor,
                 element(CUPOLA_OP_IMAG, values) * factor);
}

}  // namespace

Operand fft(Invocation& invocation, const Operand& array, std::span<const int64_t> sizes,
            const AxisList& axes, std::string_view norm, bool inverse) {
  const FftKind kind = inverse ? FftKind::inverse : FftKind::forward;
  Transform transform(invocation, inverse ? "ifft" : "fft", array, sizes, axes, kind);
  return scaled_by(transform.of_complex(array, kind), transform.scale(norm, inverse));
}

Operand rfft(Invocation& invocation, const Operand& array, std::span<const int64_t> sizes,
             const AxisList& axes, std::string_view norm) {
  require_real("rfft", array);
  Transform transform(invocation, "rfft", array, sizes, axes, FftKind::from_real);
  return scaled_by(transform.of_real(array), transform.scale(norm, false));
}

Operand irfft(Invocation& invocation, const Operand& array, std::span<const int64_t> sizes,
              const AxisList& axes, std::string_view norm) {
  Transform transform(invocation, "irfft", array, sizes, axes, FftKind::to_real);
  return transform.to_real(array, transform.scale(norm, true));
}

}  // namespace cupola::array
