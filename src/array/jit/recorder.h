// Runs a function on stand-ins for its arguments, and turns the steps that it queues into a Recording.
#pragma once

#include "array/jit/recording.h"

namespace cupola::array {

struct JitResults {
  std::vector<std::shared_ptr<Array>> arrays;
  uint64_t tag = 0;
};

// It gets a stream of its own, and for each argument a stand-in array, a parameter or the same number.
using StandIn = std::variant<std::shared_ptr<Array>, cupola_arg>;
using JitFunction = std::function<JitResults(const std::shared_ptr<Stream>&, std::span<const StandIn>)>;

Recording record(Stream& stream, const JitFunction& function, std::span<const JitArgument> arguments,
                 const Binding& binding);

}  // namespace cupola::array
