#pragma once

#include <cupola/arg.h>

#include <cstring>
#include <span>

#include "base/error.h"
#include "params/signature.h"

namespace cupola {

struct ResolvedArray {
  uint64_t address;
  uint64_t count;
  cupola_type type;
  bool read_only;
};

// The one thing that marshalling needs from outside: where a slice, an array or a tensor map is.
class SliceResolver {
 public:
  // Fails if the slice cannot be used. `access` is the most that the kernel may do with it.
  virtual uint64_t resolve(const cupola_slice& slice, cupola_access access) = 0;
  // Likewise. A read-only array is only read, whatever `access` is.
  virtual ResolvedArray resolve(cupola_array array, cupola_access access) = 0;
  virtual TensorMapBytes resolve(cupola_tensor_map map) = 0;

 protected:
  ~SliceResolver() = default;
};

namespace marshalling {

// With the sizes that parameters have spelled out, each copy is one move.
inline void store(std::byte* destination, uint64_t bits, size_t size) {
  switch (size) {
    case 8: std::memcpy(destination, &bits, 8); break;
    case 4: std::memcpy(destination, &bits, 4); break;
    case 2: std::memcpy(destination, &bits, 2); break;
    default: std::memcpy(destination, &bits, 1); break;
  }
}

// What bindings pass most. Nothing for any other argument, or one that does not plainly suit.
std::optional<uint64_t> array_or_constant(const cupola_arg& arg, const Param& param, SliceResolver& slices);
// False if the parameter cannot be a CUtensorMap.
// Libraries wrap the type in their own, so any struct of its size and alignment takes one.
template <class Resolver>
bool write_tensor_map(const cupola_arg& arg, const Param& param, Resolver& slices, std::byte* place) {
  if (param.size != sizeof(TensorMapBytes) || !is_aligned(param.alignment, kTensorMapAlignment)) return false;
  const TensorMapBytes bytes = slices.resolve(arg.value.tensor_map);
  std::memcpy(place, bytes.data(), bytes.size());
  return true;
}

// Most launches pass scalars and slices of exactly the parameters' types. This takes those in one inlined
// pass, and gives up on anything else, wrong or not.
template <class Resolver>
bool write_exact(std::span<const Param> params, std::span<const cupola_arg> args, Resolver& slices,
                 std::byte* destination) try {
  if (args.size() != params.size()) return false;
  for (size_t i = 0; i < args.size(); ++i) {
    const cupola_arg& arg = args[i];
    const Param& param = params[i];
    if ((arg.reserved[0] | arg.reserved[1]) != 0) return false;
    uint64_t bits = arg.value.u64;
    if (arg.kind == CUPOLA_ARG_SLICE && param.kind == CUPOLA_PARAM_POINTER) {
      const cupola_slice& slice = arg.value.slice;
      if (slice.type != param.type || (slice.flags != 0 && !param.points_to_const)) return false;
      bits = slices.resolve(slice, param.points_to_const ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE);
      if (!is_aligned(bits, param.pointee_alignment)) return false;
    } else if (arg.kind != CUPOLA_ARG_SCALAR || param.kind != CUPOLA_PARAM_SCALAR || arg.type != param.type) {
      if (arg.kind == CUPOLA_ARG_TENSOR_MAP &&
          write_tensor_map(arg, param, slices, destination + param.offset))
        continue;
      const std::optional<uint64_t> other = array_or_constant(arg, param, slices);
      if (!other) return false;
      bits = *other;
    }
    store(destination + param.offset, bits, param.size);
  }
  return true;
} catch (const Error&) {
  return false;
}

void write_any(const Signature& signature, std::span<const cupola_arg> args, SliceResolver& slices,
               std::byte* destination);

}  // namespace marshalling

// Checks `args` against `signature`, and writes its `size()` bytes to `destination`, all but the padding.
// Allocates nothing unless it fails. A slice may be resolved twice.
template <class Resolver>
void marshal(const Signature& signature, std::span<const cupola_arg> args, Resolver& slices,
             std::byte* destination) {
  if (!marshalling::write_exact(signature.params(), args, slices, destination)) {
    marshalling::write_any(signature, args, slices, destination);
  }
}

// The bytes of a variable of `count` elements, from one argument for each, or from the bytes of all of it.
std::vector<std::byte> marshal_variable(std::string_view name, const Param& element, size_t count,
                                        std::span<const cupola_arg> args, SliceResolver& slices);

}  // namespace cupola
