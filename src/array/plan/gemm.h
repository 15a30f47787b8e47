#pragma once

#include "array/plan/epilogue.h"
#include "backend/command.h"

namespace cupola::array {

// A kernel's product, in the terms of a library's GEMM.
class GemmShape {
 public:
  explicit GemmShape(const FusedKernel& kernel);

  const Value& product() const { return product_; }
  ValueId columns() const { return columns_; }
  // One call takes a single batch axis, so each position along the others is a call of its own.
  int64_t call_count() const { return kernel_.volume(batches_); }
  bool has_32_bit_sizes() const;
  // Nothing unless that factor is a matrix in memory, with one stride of 1 and no rows that overlap.
  std::optional<backend::Gemm::Matrix> factor(size_t side) const;
  // The same for a load or a store of the result's shape, which cannot be transposed.
  std::optional<backend::Gemm::Matrix> result_matrix(const Value& access, bool may_be_bias) const;

  // Each matrix must suit. The addresses are offsets in bytes from the first elements of their terms, and the
  // scalars are still to be multiplied by the epilogue's constants.
  std::vector<backend::LibraryCall> calls(const Epilogue& epilogue, size_t workspace_bytes) const;

 private:
  std::optional<backend::Gemm::Matrix> matrix(const Value& access, ValueId rows, ValueId columns) const;

  const FusedKernel& kernel_;
  const Value& product_;
  std::vector<ValueId> batches_;
  ValueId last_batch_ = kNoValue;
  ValueId rows_, columns_, depth_;
};

}  // namespace cupola::array
