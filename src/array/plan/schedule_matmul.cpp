#include <algorithm>

#include "array/plan/schedule.h"

namespace cupola::array {
namespace {

using backend::Gemm;

// Each leading batch past the first is a call of its own.
constexpr int64_t kMostLibraryCalls = 256;

struct Loops {
  explicit Loops(const FusedKernel& kernel)
      : batches(kernel.outer.begin(), kernel.outer.end() - 2),
        rows(kernel.outer.end()[-2]),
        columns(kernel.outer.back()),
        depth(kernel.inner[0]) {
    if (batches.empty()) return;
    last_batch = batches.back();
    batches.pop_back();
  }

  std::vector<ValueId> batches;
  ValueId last_batch = kNoValue;
  ValueId rows, columns, depth;
};

// Nothing unless the value is a matrix in memory, with one stride of 1 and no rows that overlap.
std::optional<Gemm::Factor> as_factor(const FusedKernel& kernel, const Value& value, ValueId rows,
                                      ValueId columns, ValueId batch) {
  const auto is_loop = [&](const Summand& summand) {
    return kernel[summand.variable].kind == ValueKind::loop;
  };
  const int64_t batch_stride = value.at.coefficient(batch);
  if (value.kind != ValueKind::load || !std::ranges::all_of(value.at.summands, is_loop) || batch_stride < 0)
    return std::nullopt;
  for (const bool transposed : {false, true}) {
    const auto [slow, fast] = transposed ? std::pair(columns, rows) : std::pair(rows, columns);
    const int64_t leading = kernel[slow].extent > 1 ? value.at.coefficient(slow) : kernel[fast].extent;
    if ((kernel[fast].extent == 1 || value.at.coefficient(fast) == 1) && leading >= kernel[fast].extent &&
        leading <= INT32_MAX) {
      return Gemm::Factor{leading, batch_stride, transposed};
    }
  }
  return std::nullopt;
}

Schedule library(const FusedKernel& kernel, const Loops& loops, const std::array<Gemm::Factor, 2>& factors) {
  // NVIDIA asks for 32 MiB for its largest GPUs, which small products have no use for.
  constexpr int64_t kLargeProduct = 1 << 24;
  constexpr size_t kLargeWorkspace = size_t{32} << 20;
  constexpr size_t kSmallWorkspace = size_t{1} << 20;
  const Value& product = kernel[kernel.find(ValueKind::product)];
  const Gemm gemm{.type = product.type.id(),
                  .batches = loops.last_batch != kNoValue ? kernel[loops.last_batch].extent : 1,
                  .rows = kernel[loops.rows].extent,
                  .columns = kernel[loops.columns].extent,
                  .depth = kernel[loops.depth].extent,
                  .lhs = factors[0],
                  .rhs = factors[1]};
  const bool is_large =
      kernel.volume(kernel.set_of(kernel.outer) | kernel.set_of(kernel.inner)) >= kLargeProduct;

  Schedule schedule{.method = Method::library, .scratch_bytes = is_large ? kLargeWorkspace : kSmallWorkspace};
  for (int64_t call = 0; call < kernel.volume(loops.batches); ++call) {
    const auto byte_offset = [&](const Value& value) {
      int64_t offset = value.at.offset;
      for (int64_t rest = call; const ValueId loop : loops.batches) {
        offset += rest % kernel[loop].extent * value.at.coefficient(loop);
        rest /= kernel[loop].extent;
      }
      return static_cast<uint64_t>(offset) * value.type.size();
    };
    schedule.calls.push_back(
        {.routine = gemm,
         .inputs = {byte_offset(kernel[product.inputs[0]]), byte_offset(kernel[product.inputs[1]])},
         .outputs = {byte_offset(kernel.store())},
         .workspace_size = schedule.scratch_bytes});
  }
  return schedule;
}

}  // namespace

Schedule schedule_matmul(const FusedKernel& kernel, const Target& target,
                         std::span<const size_t> unstored_factors) {
  const Loops loops(kernel);
  const Value& product = kernel[kernel.find(ValueKind::product)];
  const bool wants_library =
      target.has_gemm(product.type) && kernel.volume(loops.batches) <= kMostLibraryCalls &&
      std::ranges::all_of(kernel.outer, [&](ValueId loop) { return kernel[loop].extent <= INT32_MAX; }) &&
      kernel[loops.depth].extent <= INT32_MAX;
  // The library stores the product and nothing else, and is still faster than tiles with an epilogue.
  if (wants_library && (kernel.stores.size() > 1 || kernel.store().term != product.term))
    throw MustStore{product.term};
  const std::array factors = {
      as_factor(kernel, kernel[product.inputs[0]], loops.rows, loops.depth, loops.last_batch),
      as_factor(kernel, kernel[product.inputs[1]], loops.depth, loops.columns, loops.last_batch)};
  for (size_t side = 0; side < 2; ++side) {
    // Each element of a factor is read many times. The host reads the second along its rows.
    const Value& factor = kernel[product.inputs[side]];
    const bool suits = wants_library
                           ? factors.at(side).has_value()
                           : factor.kind == ValueKind::load &&
                                 (target.is_gpu || side == 0 || factor.at.coefficient(loops.columns) == 1);
    if (!suits && unstored_factors[side] != kNoValue) throw MustStore{unstored_factors[side]};
  }
  if (wants_library && factors[0] && factors[1]) return library(kernel, loops, {*factors[0], *factors[1]});

  Schedule schedule{.method = target.is_gpu ? Method::matmul_tiles : Method::host_matmul};
  schedule.tile = target.is_gpu ? std::array<int64_t, 2>{64, 64} : std::array<int64_t, 2>{kHostRun, 16};
  schedule.block[0] = target.is_gpu ? kBlockThreads : 1;
  const int64_t rows = kernel[loops.rows].extent;
  const int64_t columns = kernel[loops.columns].extent;
  schedule.grid[0] = grid_extent(kernel.volume(kernel.outer) / rows / columns *
                                 ceil_div(columns, schedule.tile[0]) * ceil_div(rows, schedule.tile[1]));
  return schedule;
}

}  // namespace cupola::array
