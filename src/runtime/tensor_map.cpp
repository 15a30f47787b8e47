#include "runtime/tensor_map.h"

#include <bit>

#include "base/borrowed.h"

namespace cupola {
namespace {

using backend::TensorTiling;

// The engine moves this many bytes at a time.
constexpr uint64_t kTensorCopyUnit = 16;

template <class... Parts>
void require_rule(bool holds, const Parts&... parts) {
  if (!holds) fail(CUPOLA_ERROR_INVALID_VALUE, "tensor map: ", parts...);
}

void set_elements(TensorTiling& tiling, const TensorMap::Tensor& tensor) {
  constexpr int64_t kMaxSize = int64_t{1} << 32;
  constexpr uint64_t kStrideLimit = uint64_t{1} << 40;
  const Type type = tensor.type;
  require_rule(type.packing() == 1 && std::has_single_bit(type.size()) && type.size() <= sizeof(uint64_t),
               "an element must take 1, 2, 4 or 8 bytes, which ", type.name(), " does not");
  require_rule(is_aligned(tensor.address, kTensorCopyUnit),
               "the first element must be aligned to 16 bytes, but is ",
               count_of(tensor.address % kTensorCopyUnit, "byte"), " past that");

  uint64_t row_major = type.size();
  for (size_t own = 0, axis = tiling.rank; axis-- > 0; ++own) {
    const int64_t size = tensor.shape[axis];
    require_rule(size >= 1 && size <= kMaxSize, "a size must be from 1 to 2^32, but axis ", axis, " has ",
                 size);
    uint64_t bytes = row_major;
    if (size == 1) {  // its stride is never used
      bytes = own == 0 ? type.size() : kTensorCopyUnit;
    } else if (!tensor.strides.empty()) {
      const int64_t stride = tensor.strides[axis];
      require_rule(stride >= 0, "a stride cannot be negative, but axis ", axis, " has ", stride);
      require_rule(own > 0 || stride == 1, "the last axis must be contiguous, but has a stride of ", stride);
      bytes = checked_multiply(static_cast<uint64_t>(stride), type.size()).value_or(UINT64_MAX);
    }
    require_rule(bytes < kStrideLimit, "a stride must be under 2^40 bytes, and that of axis ", axis,
                 " is not");
    require_rule(own == 0 || is_aligned(bytes, kTensorCopyUnit),
                 "a stride must be a multiple of 16 bytes, but axis ", axis, " has ", bytes,
                 "; pad the rows");
    tiling.sizes.at(own) = static_cast<uint64_t>(size);
    tiling.stride_bytes.at(own) = bytes;
    row_major = checked_multiply(row_major, static_cast<uint64_t>(size)).value_or(UINT64_MAX);
  }
}

void set_box(TensorTiling& tiling, std::span<const int64_t> box, std::span<const int64_t> steps,
             size_t max_shared_bytes) {
  constexpr int64_t kMaxBox = 256;
  constexpr int64_t kMaxStep = 8;
  require_rule(box.size() == tiling.rank, "the box must have a size for each of ", tiling.rank,
               " axes, but has ", box.size());
  require_rule(steps.empty() || steps.size() == tiling.rank, "there must be a step for each of ", tiling.rank,
               " axes, but there are ", steps.size());
  const uint64_t element = Type(tiling.type).size();
  uint64_t copied = element;
  for (size_t own = 0, axis = tiling.rank; axis-- > 0; ++own) {
    const int64_t step = steps.empty() ? 1 : steps[axis];
    require_rule(box[axis] >= 1 && box[axis] <= kMaxBox, "a box's size must be from 1 to 256, but axis ",
                 axis, " has ", box[axis]);
    require_rule(step >= 1 && step <= (own == 0 ? 1 : kMaxStep),
                 "a step must be from 1 to 8, and 1 for the last axis, but axis ", axis, " has ", step);
    tiling.box.at(own) = static_cast<uint32_t>(box[axis]);
    tiling.steps.at(own) = static_cast<uint32_t>(step);
    copied *= divide_rounding_up(tiling.box.at(own), tiling.steps.at(own));
  }
  const uint64_t row = tiling.box[0] * element;
  require_rule(is_aligned(row, kTensorCopyUnit), "a row of the box must be a multiple of 16 bytes, but has ",
               row);
  require_rule(tiling.swizzle_bytes == 0 || row <= tiling.swizzle_bytes,
               "a row of the box must fit the swizzle's ", tiling.swizzle_bytes, " bytes, but has ", row);
  require_rule(copied <= max_shared_bytes, "a box must fit the ", max_shared_bytes,
               " bytes of shared memory, but has ", copied);
}

void set_options(TensorTiling& tiling, const cupola_tensor_map_options& options) {
  const auto is_none_or = [](size_t bytes, size_t least) {
    return bytes == 0 || bytes == least || bytes == 2 * least || bytes == 4 * least;
  };
  require_rule(is_none_or(options.swizzle_bytes, 32), "a swizzle must be of 32, 64 or 128 bytes, not ",
               options.swizzle_bytes);
  require_rule(is_none_or(options.l2_promotion_bytes, 64),
               "an L2 promotion must be of 64, 128 or 256 bytes, not ", options.l2_promotion_bytes);
  require_rule((options.flags & ~uint64_t{CUPOLA_TENSOR_MAP_READ_ONLY | CUPOLA_TENSOR_MAP_NAN_FILL}) == 0,
               options.flags, " is not a set of CUPOLA_TENSOR_MAP_ flags");
  tiling.swizzle_bytes = options.swizzle_bytes;
  tiling.l2_promotion_bytes = options.l2_promotion_bytes;
  tiling.fills_with_nan = (options.flags & CUPOLA_TENSOR_MAP_NAN_FILL) != 0;
  const Type type(tiling.type);
  require_rule(!tiling.fills_with_nan || (type.kind() == CUPOLA_KIND_FLOAT && type.size() > 1),
               "only floats of 16 bits or more can be filled with NaN, and not ", type.name());
}

// From the first element to the end of the last, or more than any memory has.
uint64_t bytes_reached(const TensorTiling& tiling) {
  constexpr uint64_t kTooFar = uint64_t{1} << 60;
  uint64_t bytes = Type(tiling.type).size();
  for (size_t axis = 0; axis < tiling.rank; ++axis)
    bytes += std::min(
        checked_multiply(tiling.sizes.at(axis) - 1, tiling.stride_bytes.at(axis)).value_or(kTooFar), kTooFar);
  return bytes;
}

}  // namespace

std::shared_ptr<TensorMap> TensorMap::from_slice(const cupola_slice& slice, std::span<const int64_t> shape,
                                                 std::span<const int64_t> strides,
                                                 std::span<const int64_t> box,
                                                 const cupola_tensor_map_options& options) {
  const auto buffer = lookup<Buffer>(slice.buffer).share();
  auto map = std::make_shared<TensorMap>(
      Tensor{buffer, buffer->locate(slice), Type(slice.type), shape, strides, is_read_only(slice)}, box,
      options);
  if (map->end() - map->begin() > size_in_bytes(slice)) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "tensor map: the shape and the strides reach past the slice's ",
         count_of(slice.count, "element"));
  }
  return map;
}

TensorMap::TensorMap(const Tensor& tensor, std::span<const int64_t> box,
                     const cupola_tensor_map_options& options)
    : type_(tensor.type), begin_(tensor.address - tensor.buffer->address()) {
  Device& device = tensor.buffer->device();
  device.require_usable();
  if (tensor.buffer->is_placeholder()) {
    fail(CUPOLA_ERROR_UNSUPPORTED, "tensor map: under jit, this array is elsewhere in each call. ",
         "Make the map outside the function, of an array that stays");
  }
  require_rule(!tensor.shape.empty() && tensor.shape.size() <= TensorTiling::kMaxRank,
               "there must be 1 to 5 axes, not ", tensor.shape.size());
  TensorTiling tiling{.address = tensor.address,
                      .type = tensor.type.id(),
                      .rank = static_cast<uint32_t>(tensor.shape.size())};
  set_elements(tiling, tensor);
  set_options(tiling, options);
  set_box(tiling, box, require_array(options.steps, options.step_count, "steps"),
          device.info().max_shared_bytes);

  const bool read_only = tensor.read_only || (options.flags & CUPOLA_TENSOR_MAP_READ_ONLY) != 0;
  memory_ = {tensor.buffer, read_only ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE};
  end_ = begin_ + bytes_reached(tiling);
  bytes_ = device.backend().encode(tiling);
}

}  // namespace cupola
