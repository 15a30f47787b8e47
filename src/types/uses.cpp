#include "types/uses.h"

#include "base/error.h"

namespace cupola {

TypeUses uses_on(const cupola_device_info& device, Type type) {
  if (type.is_opaque()) return {CUPOLA_USE_BUFFER, CUPOLA_USE_BUFFER};
  const TypeRow& row = type.row();
  TypeUses uses{row.uses, row.uses};
  const bool is_float = row.kind == CUPOLA_KIND_FLOAT;

  if (device.backend == CUPOLA_BACKEND_HOST) {
    if (is_float) uses.native &= ~cupola_type_uses{CUPOLA_USE_ATOMIC_ADD};
    if (is_float && row.format.mantissa_bits < 23)
      uses.native &= CUPOLA_USE_BUFFER | CUPOLA_USE_ATOMIC_LOAD_STORE;
    return uses;
  }

  const int capability = 10 * device.compute_major + device.compute_minor;
  const auto native_from = [&](int since, cupola_type_uses use) {
    if (capability < since) uses.native &= ~use;
  };
  native_from(row.native.conversion, CUPOLA_USE_CONVERSION);
  native_from(row.native.arithmetic, CUPOLA_USE_ARITHMETIC);
  native_from(row.native.dot_product, CUPOLA_USE_DOT_PRODUCT);
  native_from(row.native.atomic_add, CUPOLA_USE_ATOMIC_ADD);

  // The 16-bit add falls back on a 16-bit compare-and-swap, which 7.0 brought; nothing stands in for f64's.
  const int adds_since = row.size == 2 ? 70 : row.native.atomic_add;
  if (capability < adds_since) uses.all &= ~cupola_type_uses{CUPOLA_USE_ATOMIC_ADD};
  return uses;
}

std::string describe_uses(cupola_type_uses uses) {
  constexpr std::array kNames = {
      "conversion", "arithmetic",        "dot product", "buffer", "atomic load and store",
      "atomic add", "atomic min and max"};
  if (uses >> kNames.size() != 0) fail(CUPOLA_ERROR_INVALID_VALUE, uses, " is not a set of CUPOLA_USE_ bits");
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((uses >> bit & 1) != 0) names.emplace_back(kNames[bit]);
  }
  return join(names);
}

}  // namespace cupola
