#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/handle_table.h"
#include "params/param.h"

namespace cupola {

// Where a compiled kernel expects a parameter.
struct ParamExtent {
  size_t offset;
  size_t size;
};

// All that a back end knows of a kernel's types.
struct KernelSymbol {
  std::string linkage_name;
  std::string probe;  // the name that probe.cuh gave, or empty
};

class Signature {
 public:
  using Handle = cupola_signature;
  static constexpr HandleKind kHandleKind = HandleKind::signature;

  Signature(std::string name, cupola_signature_origin origin, std::vector<Param> params);

  // From a declaration such as "const u64*, f32", laid out by C's rules.
  static Signature parse(std::string_view types);

  // The best that `symbol` gives. Types that disagree with `extents` are not trusted.
  static Signature of_kernel(std::string name, const KernelSymbol& symbol,
                             std::span<const ParamExtent> extents, bool compiled_from_source);

  // This kernel with the declared types. Fails if they contradict what is known.
  Signature declared_as(std::string_view types) const;

  const std::string& text() const { return text_; }
  std::span<const Param> params() const { return params_; }
  size_t size() const { return size_; }

  cupola_signature_info info() const;
  cupola_param_info param_info(size_t index) const;

 private:
  std::string name_;
  cupola_signature_origin origin_;
  std::vector<Param> params_;
  std::string text_;
  size_t size_ = 0;
};

// Sets each offset by C's rules.
void lay_out(std::span<Param> params);

}  // namespace cupola
