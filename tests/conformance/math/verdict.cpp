#include "conformance/math/verdict.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "conformance/math/samples.h"

namespace cupola::test {
namespace {

constexpr uint64_t kUnrelated = UINT64_MAX;

double value_of(Format format, uint64_t code) {
  const uint64_t magnitude = code & (format.sign() - 1);
  const double sign = magnitude == code ? 1 : -1;
  if (magnitude >= format.infinity()) return magnitude == format.infinity() ? sign * HUGE_VAL : std::nan("");
  const uint64_t field = std::max<uint64_t>(magnitude / format.unit(), 1);
  const int exponent = static_cast<int>(field - format.one() / format.unit()) - format.mantissa_bits;
  return sign * std::ldexp(static_cast<double>(magnitude - (field - 1) * format.unit()), exponent);
}

// How many ulps apart two results are, or 0 if the bound allows that. Any NaN matches any other, and only an
// exact function must get the sign of a zero right.
uint64_t mismatch(const Bound& bound, Format format, uint64_t x, uint64_t y) {
  if (x == y) return 0;
  if (format.mantissa_bits <= 0) return (x ^ y) << (64 - format.bits) == 0 ? 0 : kUnrelated;
  const double x_value = value_of(format, x);
  const double y_value = value_of(format, y);
  if (std::isnan(x_value) != std::isnan(y_value)) return kUnrelated;
  if (std::isnan(x_value)) return 0;
  const uint64_t steps = (x ^ y) < format.sign() ? std::max(x, y) - std::min(x, y) : x + y - format.sign();
  if (bound.ulps == 0 && bound.absolute == 0) return std::max<uint64_t>(steps, 1);
  return static_cast<double>(steps) <= bound.ulps || std::abs(x_value - y_value) <= bound.absolute ? 0
                                                                                                   : steps;
}

// A real has enough digits to be read back exactly.
std::string describe(Format format, uint64_t code) {
  std::ostringstream text;
  if (format.mantissa_bits > 0) {
    text.precision(format.bits == 64 ? 17 : format.bits == 32 ? 9 : 5);
    text << value_of(format, code);
  } else {
    text << std::hex << std::showbase << (code << (64 - format.bits) >> (64 - format.bits));
  }
  return text.str();
}

std::string describe(const Row& row, const Operands& operands) {
  const uint64_t words[] = {operands.x, operands.y, operands.z};
  std::string text;
  for (size_t i = 0; i < row.operand_count; ++i) {
    text += (i == 0 ? "(" : ", ") + describe(format_of(row.operands[i]), words[i]);
  }
  return text + ')';
}

}  // namespace

void Verdict::compare(const Operands& operands, const Bound& bound, const Result& host,
                      const Result& expected) {
  ++compared_;
  const Format format = format_of(host);
  for (const int part : {0, 1}) {
    const uint64_t steps = mismatch(bound, format, host.values[part], expected.values[part]);
    if (steps == 0) continue;
    // Where no mismatch is wider than another, the last serves as the second example.
    if (steps >= widest_steps_) {
      widest_steps_ = steps;
      widest_ = describe(row_, operands) + (part == 0 ? " " : ".y ") + describe(format, host.values[part]) +
                " vs " + describe(format, expected.values[part]);
    }
    if (++wrong_ == 1) first_ = widest_;
    return;
  }
}

std::string Verdict::complaint() const {
  if (compared_ > 0 && wrong_ == 0) return "";
  std::ostringstream line;
  line << row_.expression << ' ' << wrong_ << '/' << compared_;
  if (widest_steps_ != kUnrelated) line << ", " << widest_steps_ << " ulp";
  line << ": " << (compared_ == 0 ? "no sample is in its domain" : first_);
  if (widest_ != first_) line << "; " << widest_;
  line << '\n';
  return line.str();
}

}  // namespace cupola::test
