#pragma once

#include <cupola/arg.h>

#include <span>

#include "params/signature.h"

namespace cupola {

// The one thing that marshalling needs from outside: where a slice is.
class SliceResolver {
 public:
  // Fails if the slice cannot be used. `access` is the most that the kernel may do with it.
  virtual uint64_t resolve(const cupola_slice& slice, cupola_access access) = 0;

 protected:
  ~SliceResolver() = default;
};

// Checks `args` against `signature`, and writes its `size()` bytes to `destination`. Allocates nothing
// unless it fails.
void marshal(const Signature& signature, std::span<const cupola_arg> args, SliceResolver& slices,
             std::byte* destination);

// The bytes of a variable of `count` elements, from one argument for each, or from the bytes of all of it.
std::vector<std::byte> marshal_variable(std::string_view name, const Param& element, size_t count,
                                        std::span<const cupola_arg> args, SliceResolver& slices);

}  // namespace cupola
