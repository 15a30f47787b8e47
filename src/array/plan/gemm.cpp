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

std::optional<backend::Gemm::Matrix> GemmShape::factor(size_t side) const {
  const Value& value = kernel_[product_.inputs[side]];
  if (value.kind != ValueKind::load) return std::nullopt;
  return side == 0 ? matrix(value, rows_, depth_) : matrix(value, depth_, columns_);
}

std::optional<backend::Gemm::Matrix> GemmShape::result_matrix(const Value& access, bool may_be_bias) const {
  if (may_be_bias && access.at.summands == std::vector{Summand{columns_, 1}}) return backend::Gemm::Matrix{};
  const auto found = matrix(access, rows_, columns_);
  if (!found || found->transposed) return std::nullopt;
  // The library takes batches of the result only one after another.
  const bool is_batched = last_batch_ != kNoValue;
  return !is_batched || found->batch_stride >= found->leading * kernel_[rows_].extent ? found : std::nullopt;
}

std::optional<backend::Gemm::Matrix> GemmShape::matrix(const Value& access, ValueId rows,
                                                       ValueId columns) const {
  const auto is_loop = [&](const Summand& summand) {
    return kernel_[summand.variable].kind == ValueKind::loop;
  };
  const int64_t batch_stride = access.at.coefficient(last_batch_);
  if (!std::ranges::all_of(access.at.summands, is_loop) || batch_stride < 0) return std::nullopt;
  for (const bool transposed : {false, true}) {
    const auto [slow, fast] = transposed ? std::pair(columns, rows) : std::pair(rows, columns);
    const int64_t leading = kernel_[slow].extent > 1 ? access.at.coefficient(slow) : kernel_[fast].extent;
    if ((kernel_[fast].extent == 1 || access.at.coefficient(fast) == 1) && leading >= kernel_[fast].extent &&
        leading <= INT32_MAX) {
      return backend::Gemm::Matrix{leading, batch_stride, transposed};
    }
  }
  return std::nullopt;
}

std::vector<backend::LibraryCall> GemmShape::calls(const Epilogue& epilogue, size_t workspace_bytes) const {
  const auto lhs = factor(0);
  const auto rhs = factor(1);
  const auto out = result_matrix(kernel_.store(), false);
  if (!lhs || !rhs || !out) throw std::logic_error("a library cannot take the matrices of a product");
  const bool has_addend = epilogue.addend != kNoValue;
  const backend::Gemm gemm{
      .type = product_.type.id(),
      .batches = last_batch_ != kNoValue ? kernel_[last_batch_].extent : 1,
      .rows = kernel_[rows_].extent,
      .columns = kernel_[columns_].extent,
      .depth = kernel_[depth_].extent,
      .lhs = *lhs,
      .rhs = *rhs,
      .out = *out,
      .addend = has_addend ? result_matrix(kernel_[epilogue.addend], true) : std::nullopt,
      .rectifies = epilogue.rectifies};
  const auto sign = [](const Epilogue::Scale& scale) { return scale.is_negated ? -1.0 : 1.0; };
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
         .scalars = {sign(epilogue.product_scale), sign(epilogue.addend_scale)},
         .workspace_size = workspace_bytes});
    if (has_addend) calls.back().inputs.push_back(byte_offset(kernel_[epilogue.addend]));
  }
  return calls;
}

}  // namespace cupola::array
