#include "runtime/tuning/outputs.h"

#include <cmath>

#include "types/convert.h"

namespace cupola::tuning {
namespace {

backend::Address start_of(const checking::Touch& place) { return place.buffer->address() + place.begin; }

// Calls `visit(index, got, expected)` for each element, as doubles, until that returns false.
template <class Visit>
void for_each_pair(Type type, std::span<const std::byte> got, std::span<const std::byte> expected,
                   const Visit& visit) {
  std::array<double, 1024> ours{};
  std::array<double, ours.size()> theirs{};
  const size_t count = got.size() / type.size();
  for (size_t first = 0; first < count; first += ours.size()) {
    const size_t some = std::min(ours.size(), count - first);
    convert(Type(CUPOLA_F64), ours.data(), type, &got[first * type.size()], some);
    convert(Type(CUPOLA_F64), theirs.data(), type, &expected[first * type.size()], some);
    for (size_t at = 0; at < some; ++at) {
      if (!visit(first + at, ours.at(at), theirs.at(at))) return;
    }
  }
}

std::optional<std::string> difference(Type whole, std::span<const std::byte> got,
                                      std::span<const std::byte> expected, double tolerance) {
  const auto unequal = std::ranges::mismatch(got, expected).in1;
  if (unequal == got.end()) return std::nullopt;
  const Type type = whole.part();
  if (type.kind() != CUPOLA_KIND_FLOAT || type.packing() != 1 || tolerance < 0)
    return concat("element ", static_cast<size_t>(unequal - got.begin()) / whole.size(), " differs");

  if (tolerance == 0) tolerance = std::sqrt(type.info().epsilon);
  // A sum that nearly cancels has the error of its terms, for whose size that of the other sums stands.
  double average = 0;
  const size_t count = got.size() / type.size();
  for_each_pair(type, got, expected, [&](size_t, double, double theirs) {
    if (std::isfinite(theirs)) average += std::abs(theirs) / static_cast<double>(count);
    return true;
  });
  std::optional<std::string> found;
  for_each_pair(type, got, expected, [&](size_t index, double ours, double theirs) {
    const bool is_close = std::isfinite(theirs)
                              ? std::abs(ours - theirs) <= tolerance * (std::abs(theirs) + average)
                              : ours == theirs || (std::isnan(ours) && std::isnan(theirs));
    if (!is_close)
      found = concat("element ", index * type.size() / whole.size(), " is ", ours, ", not ", theirs);
    return is_close;
  });
  return found;
}

}  // namespace

Outputs::Outputs(Stream& stream, const Signature& signature, std::span<const cupola_arg> args,
                 double tolerance)
    : stream_(stream), tolerance_(tolerance) {
  const checking::WorkRef work = checking::launch_work(signature, args);
  for (const checking::Touch& place : work->touches) {
    if (place.access != CUPOLA_ACCESS_WRITE || place.begin == place.end) continue;
    const size_t size = place.end - place.begin;
    auto original = Buffer::create(stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
    place.buffer->access(stream, CUPOLA_ACCESS_WRITE);
    stream.submit(backend::Copy{original->address(), start_of(place), size}, nullptr);
    outputs_.push_back({place, std::move(original)});
  }
}

void Outputs::restore() {
  for (const auto& [place, original, expected] : outputs_)
    stream_.submit(backend::Copy{start_of(place), original->address(), place.end - place.begin}, nullptr);
}

std::optional<std::string> Outputs::compare() {
  for (auto& [place, original, expected] : outputs_) {
    std::vector<std::byte> got(place.end - place.begin);
    stream_.download(got, start_of(place));
    if (expected.empty()) {
      expected = std::move(got);
    } else if (const auto how = difference(place.type, got, expected, tolerance_)) {
      return concat("in ", place.role, ", ", *how);
    }
  }
  return std::nullopt;
}

}  // namespace cupola::tuning
