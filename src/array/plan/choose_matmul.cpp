#include "array/plan/choose.h"
#include "array/plan/gemm.h"

namespace cupola::array {
namespace {

// Past this, the calls take longer than a kernel of Cupola's own for all the batches.
constexpr int64_t kMostLibraryCalls = 256;
// NVIDIA asks for 32 MiB for its largest GPUs, which small products have no use for.
constexpr int64_t kLargeProduct = int64_t{1} << 24;
constexpr size_t kLargeWorkspace = size_t{32} << 20;
constexpr size_t kSmallWorkspace = size_t{1} << 20;
// On a GPU, 4 x 4 results for each thread. On the host, totals that fit the first cache.
constexpr std::array<int64_t, 2> kGpuProductTile = {64, 64};
constexpr std::array<int64_t, 2> kHostProductTile = {kHostRun, 16};

}  // namespace

Choices choose_for_matmul(const Expression& expression, const FusedKernel& kernel, const Target& target,
                          std::span<const size_t> unstored_factors) {
  const GemmShape gemm(kernel);
  const Value& product = gemm.product();
  const bool wants_library =
      target.has_gemm(product.type) && gemm.call_count() <= kMostLibraryCalls && gemm.has_32_bit_sizes();
  // The library and one more kernel are still faster than tiles that do all.
  const std::optional<Epilogue> epilogue =
      wants_library ? library_epilogue(expression, kernel) : std::nullopt;
  if (wants_library && !epilogue) throw MustStore{product.term};
  for (size_t side = 0; side < 2; ++side) {
    // Each element of a factor is read many times. The host reads the second along its rows.
    const Value& factor = kernel[product.inputs[side]];
    const bool suits = wants_library
                           ? gemm.factor(side).has_value()
                           : factor.kind == ValueKind::load &&
                                 (target.is_gpu || side == 0 || factor.at.coefficient(gemm.columns()) == 1);
    if (!suits && unstored_factors[side] != kNoValue) throw MustStore{unstored_factors[side]};
  }
  if (epilogue && gemm.factor(0) && gemm.factor(1)) {
    const int64_t volume = kernel.volume(kernel.set_of(kernel.outer) | kernel.set_of(kernel.inner));
    return {.method = Method::library,
            .workspace_bytes = volume >= kLargeProduct ? kLargeWorkspace : kSmallWorkspace,
            .epilogue = *epilogue};
  }
  if (!target.is_gpu) return {.method = Method::host_matmul, .tile = kHostProductTile};
  return {.method = Method::matmul_tiles, .block = {kBlockThreads, 1, 1}, .tile = kGpuProductTile};
}

}  // namespace cupola::array
