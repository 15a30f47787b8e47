// A stand-in for libnccl.so.2, over the fake driver. It notes its calls, and moves no data. Cupola loads it
// through $CUPOLA_NCCL.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cupola::fake::nccl {

enum class Peers : uint8_t {
  answer,
  never_join,
  hold_the_stream,  // until the communicator is aborted
  hold_the_call,
  report_their_death,  // and hold the stream
  refuse,
};

std::string library_path();
void set_peers(Peers peers);
// Such as "all_reduce 4096 8192 4 7 0": the arguments before the communicator.
std::vector<std::string> take_calls();
void* latest_stream();
bool was_aborted();

}  // namespace cupola::fake::nccl
