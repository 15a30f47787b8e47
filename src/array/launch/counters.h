#pragma once

#include "runtime/stream.h"

namespace cupola::array {

// The counters by which a split reduction finds its last block. A kernel leaves them at zero, so a stream
// keeps its set, which is cleared once and not before each launch. A set goes to another stream when its own
// is over.
class Counters : Immovable {
 public:
  static constexpr size_t kBytes = size_t{8} << 10;

  // Nothing once all the sets are taken.
  std::optional<backend::Address> of(Stream& stream);

 private:
  std::optional<backend::Address> memory_;
  std::array<std::shared_ptr<Timeline>, 32> owners_;
};

}  // namespace cupola::array
