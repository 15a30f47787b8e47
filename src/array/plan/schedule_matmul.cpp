#include <algorithm>

#include "array/plan/lower.h"
#include "array/plan/schedule.h"

namespace cupola::array {
namespace {

using backend::Gemm;

// Each leading batch past the first is a call of its own.
constexpr int64_t kMostLibraryCalls = 256;

struct Loops {
  explicit Loops(const Kernel& kernel)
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
std::optional<Gemm::Factor> as_factor(const Kernel& kernel, const Value& value, ValueId rows, ValueId columns,
                                      ValueId batch) {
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
      return Gemm::Factor{0, leading, batch_stride, transposed};
    }
  }
  return std::nullopt;
}

Schedule library(const Kernel& kernel, const Loops& loops, const std::array<Gemm::Factor, 2>& factors) {
  const Value& store = kernel.store();
  Gemm gemm{.type = store.type.id(),
            .batches = loops.last_batch != kNoValue ? kernel[loops.last_batch].extent : 1,
            .rows = kernel[loops.rows].extent,
            .columns = kernel[loops.columns].extent,
            .depth = kernel[loops.depth].extent,
            .lhs = factors[0],
            .rhs = factors[1]};
  // NVIDIA asks for 32 MiB for its largest GPUs, which small products have no use for.
  gemm.workspace_size =
      size_t{kernel.volume(kernel.set_of(kernel.outer) | kernel.set_of(kernel.inner)) >= (1 << 24) ? 32U : 1U}
      << 20;

  Schedule schedule{.method = Method::library, .scratch_bytes = gemm.workspace_size};
  for (int64_t call = 0; call < kernel.volume(loops.batches); ++call) {
    const auto byte_offset = [&](const Value& value) {
      int64_t offset = value.at.offset;
      for (int64_t rest = call; const ValueId loop : loops.batches) {
        offset += rest % kernel[loop].extent * value.at.coefficient(loop);
        rest /= kernel[loop].extent;
      }
      return static_cast<uint64_t>(offset) * value.type.size();
    };
    gemm.lhs.address = byte_offset(kernel[store.inputs[0]]);
    gemm.rhs.address = byte_offset(kernel[store.inputs[1]]);
    gemm.out = byte_offset(store);
    schedule.gemms.push_back(gemm);
  }
  return schedule;
}

}  // namespace

Schedule schedule_matmul(const Kernel& kernel, const Target& target,
                         std::span<const size_t> unstored_factors) {
  const Loops loops(kernel);
  const Value& store = kernel.store();
  const bool wants_library =
      target.has_gemm(store.type) && kernel.volume(loops.batches) <= kMostLibraryCalls &&
      std::ranges::all_of(kernel.outer, [&](ValueId loop) { return kernel[loop].extent <= INT32_MAX; }) &&
      kernel[loops.depth].extent <= INT32_MAX;
  const std::array factors = {
      as_factor(kernel, kernel[store.inputs[0]], loops.rows, loops.depth, loops.last_batch),
      as_factor(kernel, kernel[store.inputs[1]], loops.depth, loops.columns, loops.last_batch)};
  for (size_t side = 0; side < 2; ++side) {
    // Each element of a factor is read many times. The host reads the second along its rows.
    const Value& factor = kernel[store.inputs[side]];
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
