#include "backend/cuda/tensor_map.h"

#include <bit>

namespace cupola::cuda {
namespace {

// Only a reduction or a fill looks at the type, so any other is copied as unsigned integers of its size.
int tensor_type(Type type) {
  if (type.id() == CUPOLA_TF32) return kTensorTf32;
  switch (type.storage()) {
    case CUPOLA_I32: return kTensorI32;
    case CUPOLA_I64: return kTensorI64;
    case CUPOLA_F16: return kTensorF16;
    case CUPOLA_BF16: return kTensorBf16;
    case CUPOLA_F32: return kTensorF32;
    case CUPOLA_F64: return kTensorF64;
    default:
      return std::array{kTensorU8, kTensorU16, kTensorU32, kTensorU64}.at(std::countr_zero(type.size()));
  }
}

// The driver numbers the sizes from `first`, in steps of a doubling, and has 0 for none.
int size_constant(size_t bytes, size_t least, int first) {
  return bytes == 0 ? 0 : first + std::countr_zero(bytes / least);
}

}  // namespace

TensorMapBytes encode_tensor_map(const PrimaryContext& context, const backend::TensorTiling& tiling) {
  EncodedTensorMap map{};
  // The contiguous axis has no stride for the driver.
  context.call(&Driver::encode_tensor_map, &map, tensor_type(Type(tiling.type)), tiling.rank,
               backend::pointer_to(tiling.address), tiling.sizes.data(), &tiling.stride_bytes[1],
               tiling.box.data(), tiling.steps.data(), kTensorNotInterleaved,
               size_constant(tiling.swizzle_bytes, 32, kTensorSwizzle32),
               size_constant(tiling.l2_promotion_bytes, 64, kTensorPromote64),
               tiling.fills_with_nan ? kTensorNanFill : 0);
  return std::bit_cast<TensorMapBytes>(map);
}

}  // namespace cupola::cuda
