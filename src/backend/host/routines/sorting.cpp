// Sorting, searching and selecting on the host.
#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

#include "backend/host/routines/each.h"
#include "types/device/cupola/sort_key.cuh"
#include "types/type.h"

namespace cupola::host::routines {
namespace {

// The sort keys of an array's elements.
class Keys {
 public:
  Keys(backend::Address first, Type type)
      : first_(first), size_(type.size()), sign_(type.sign_bit()), infinity_(type.infinity_bits()) {}

  uint64_t operator()(int64_t position) const {
    uint64_t bits = 0;
    std::memcpy(&bits, array_at<void>(first_ + static_cast<size_t>(position) * size_), size_);
    return sort_key(bits, sign_, infinity_);
  }

 private:
  backend::Address first_;
  size_t size_;
  uint64_t sign_, infinity_;
};

// Equal keys stay in the order of their positions.
using Ranked = std::pair<uint64_t, int64_t>;

void copy_element(backend::Address to, int64_t place, backend::Address from, int64_t position, size_t size) {
  std::memcpy(array_at<void>(to + static_cast<size_t>(place) * size),
              array_at<void>(from + static_cast<size_t>(position) * size), size);
}

}  // namespace

size_t prepare(const backend::Sort& routine) { return static_cast<size_t>(routine.length) * sizeof(Ranked); }
size_t prepare(const backend::Search& /*routine*/) { return 0; }
size_t prepare(const backend::CountTrue& /*routine*/) { return 0; }
size_t prepare(const backend::Compact& /*routine*/) { return 0; }

void run(const backend::Sort& routine, const backend::LibraryCall& call) {
  const Keys key_at(call.inputs[0], Type(routine.type));
  const uint64_t flip = routine.is_descending ? UINT64_MAX : 0;
  auto* line = array_at<Ranked>(call.workspace);
  for (int64_t start = 0; start < routine.lines * routine.length; start += routine.length) {
    for (int64_t i = 0; i < routine.length; ++i) std::construct_at(line + i, key_at(start + i) ^ flip, i);
    std::sort(line, line + routine.length);
    for (int64_t i = 0; i < routine.length; ++i) {
      if (routine.gives_positions) {
        array_at<int64_t>(call.outputs[0])[start + i] = line[i].second;
      } else {
        copy_element(call.outputs[0], start + i, call.inputs[0], start + line[i].second,
                     Type(routine.type).size());
      }
    }
  }
}

void run(const backend::Search& routine, const backend::LibraryCall& call) {
  const Keys sorted(call.inputs[0], Type(routine.type));
  const Keys wanted(call.inputs[1], Type(routine.type));
  for (int64_t i = 0; i < routine.count; ++i) {
    const uint64_t key = wanted(i);
    int64_t low = 0;
    for (int64_t high = routine.length; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      const uint64_t other = sorted(middle);
      (other < key || (routine.counts_equal && other == key)) ? low = middle + 1 : high = middle;
    }
    array_at<int64_t>(call.outputs[0])[i] = low;
  }
}

void run(const backend::CountTrue& routine, const backend::LibraryCall& call) {
  const auto* mask = array_at<uint8_t>(call.inputs[0]);
  for (int64_t chunk = 0; chunk < routine.chunks(); ++chunk) {
    const int64_t start = chunk * routine.chunk;
    const int64_t end = std::min(start + routine.chunk, routine.length);
    array_at<int64_t>(call.outputs[0])[chunk] = end - start - std::count(mask + start, mask + end, 0);
  }
}

// Another library may have changed the mask since it was counted, so the counts bound what is written.
void run(const backend::Compact& routine, const backend::LibraryCall& call) {
  const auto* mask = array_at<uint8_t>(call.inputs[0]);
  const auto* counts = array_at<int64_t>(call.inputs[1]);
  const int64_t total = std::accumulate(counts, counts + routine.mask.chunks(), int64_t{0});
  for (int64_t position = 0, place = 0; position < routine.mask.length && place < total; ++position) {
    if (mask[position] == 0) continue;
    if (routine.element_size == 0) {
      array_at<int64_t>(call.outputs[0])[place++] = position;
    } else {
      copy_element(call.outputs[0], place++, call.inputs[2], position, routine.element_size);
    }
  }
}

}  // namespace cupola::host::routines
