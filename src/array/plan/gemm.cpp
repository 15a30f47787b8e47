#include "array/plan/gemm.h"

#include <algorithm>

namespace cupola::array {

GemmShape::GemmShape(const FusedKernel& kernel)
    : kernel_(kernel),
      product_(kernel[kernel.find(ValueKind::product)]),
      batches_(kernel.outer.begin(), kernel.outer.end() - 2),
      rows_(kernel.outer.end()[-2]),
      columns_(kernel.outer.back()),
      depth_(kernel.inner[0]) {
  if (batches_.empty()) return;
  last_batch_ = batches_.back();
  batches_.pop_back();
}

bool GemmShape::has_32_bit_sizes() const {
  const auto fits = [&](ValueId loop) { return kernel_[loop].extent <= INT32_MAX; };
  return std::ranges::all_of(kernel_.outer, fits) && fits(depth_);
}

std::optional<backend::Gemm::Factor> GemmShape::factor(size_t side) const {
  const Value& value = kernel_[product_.inputs[side]];
  const auto [rows, columns] = side == 0 ? std::pair(rows_, depth_) : std::pair(depth_, columns_);
  const auto is_loop = [&](const Summand& summand) {
    return kernel_[summand.variable].kind == ValueKind::loop;
  };
  const int64_t batch_stride = value.at.coefficient(last_batch_);
  if (value.kind != ValueKind::load || !std::ranges::all_of(value.at.summands, is_loop) || batch_stride < 0)
    return std::nullopt;
  for (const bool transposed : {false, true}) {
    const auto [slow, fast] = transposed ? std::pair(columns, rows) : std::pair(rows, columns);
    const int64_t leading = kernel_[slow].extent > 1 ? value.at.coefficient(slow) : kernel_[fast].extent;
    if ((kernel_[fast].extent == 1 || value.at.coefficient(fast) == 1) && leading >= kernel_[fast].extent &&
        leading <= INT32_MAX) {
      return backend::Gemm::Factor{leading, batch_stride, transposed};
    }
  }
  return std::nullopt;
}

std::vector<backend::LibraryCall> GemmShape::calls(size_t workspace_bytes) const {
  const auto lhs = factor(0);
  const auto rhs = factor(1);
  if (!lhs || !rhs) throw std::logic_error("a library cannot read the factors of a product");
  const backend::Gemm gemm{.type = product_.type.id(),
                           .batches = last_batch_ != kNoValue ? kernel_[last_batch_].extent : 1,
                           .rows = kernel_[rows_].extent,
                           .columns = kernel_[columns_].extent,
                           .depth = kernel_[depth_].extent,
                           .lhs = *lhs,
                           .rhs = *rhs};
  std::vector<backend::LibraryCall> calls;
  for (int64_t call = 0; call < call_count(); ++call) {
    const auto byte_offset = [&](const Value& value) {
      int64_t offset = value.at.offset;
      for (int64_t rest = call; const ValueId loop : batches_) {
        offset += rest % kernel_[loop].extent * value.at.coefficient(loop);
        rest /= kernel_[loop].extent;
      }
      return static_cast<uint64_t>(offset) * value.type.size();
    };
    calls.push_back(
        {.routine = gemm,
         .inputs = {byte_offset(kernel_[product_.inputs[0]]), byte_offset(kernel_[product_.inputs[1]])},
         .outputs = {byte_offset(kernel_.store())},
         .workspace_size = workspace_bytes});
  }
  return calls;
}

}  // namespace cupola::array
