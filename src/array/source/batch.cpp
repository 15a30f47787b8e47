#include "array/source/batch.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "array/source/functions.h"

namespace cupola::array {
namespace {

// Every driver takes this many bytes of parameters.
constexpr size_t kTableBytes = 4096;
// A launch copies its whole table, so the usual few parts get a short one.
constexpr size_t kShortTable = 4;
// Each function adds to the compile.
constexpr size_t kMostFunctions = 12;

// An entry starts with this, and its part's parameters follow.
struct EntryHead {
  uint32_t end = UINT32_MAX;  // the block after the part's last
  uint32_t function = 0;
};

}  // namespace

bool Batch::add(const Writer::Result& body, uint32_t blocks) {
  std::string text = body.own_operations + body.declarations + body.statements;
  const size_t bytes = sizeof(EntryHead) + body.params.bytes.size();
  if ((functions_.size() == kMostFunctions && !functions_.contains(text)) ||
      bytes > kTableBytes / kShortTable)
    return false;
  entry_bytes_ = std::max(entry_bytes_, bytes);
  entries_.push_back({functions_.try_emplace(std::move(text), body).first, blocks, body.params});
  return true;
}

std::vector<GeneratedKernel> Batch::launches(const std::string& name,
                                             std::span<const PlannedKernel> parts) const {
  size_t capacity = std::bit_floor(kTableBytes / entry_bytes_);
  if (size() <= 2 * kShortTable) capacity = std::min(capacity, std::max(kShortTable, std::bit_ceil(size())));
  const std::string source = text(name, capacity);
  std::vector<GeneratedKernel> launches;
  for (size_t first = 0; first < size(); first += capacity) {
    GeneratedKernel launch{.parts = parts.subspan(first, std::min(capacity, size() - first)),
                           .name = name,
                           .text = source,
                           .params = std::vector<std::byte>(capacity * entry_bytes_)};
    int64_t blocks = 0;
    for (size_t slot = 0; slot < capacity; ++slot) {
      EntryHead head;
      if (slot < launch.parts.size()) {
        const Entry& entry = entries_[first + slot];
        const size_t offset = slot * entry_bytes_ + sizeof head;
        blocks += entry.blocks;
        head = {grid_extent(blocks),
                static_cast<uint32_t>(std::distance(functions_.begin(), entry.function))};
        std::ranges::copy(entry.params.bytes, &launch.params[offset]);
        for (const Patch& patch : entry.params.patches) launch.patches.emplace_back(patch).offset += offset;
      }
      std::memcpy(&launch.params[slot * entry_bytes_], &head, sizeof head);
    }
    launch.grid = {grid_extent(blocks), 1, 1};
    launches.push_back(std::move(launch));
  }
  return launches;
}

std::string Batch::text(const std::string& name, size_t capacity) const {
  std::set<std::string> includes;
  std::string own_operations;
  std::string functions;
  std::string members;
  std::string calls;
  for (size_t number = 0; const auto& [key, body] : functions_) {
    const std::string part = concat("part", number);
    includes.insert(body.includes.begin(), body.includes.end());
    functions += concat("namespace ", part, " {\n");
    if (!body.own_operations.empty()) {
      own_operations += concat("namespace of_", part, " {\n", body.own_operations, "}\n");
      functions += concat("using namespace of_", part, ";\n");
    }
    functions += concat(body.declarations, "\nCUPOLA_INLINE void run(const Params p, unsigned block) {\n",
                        body.statements, "}\n}\n\n");
    members += concat("    ", part, "::Params of_", part, ";\n");
    calls += concat("  if (p.table[own].function == ", number++, ") return ", part, "::run(p.table[own].of_",
                    part, ", block);\n");
  }
  return concat(include_lines(includes), own_operations, "namespace cupola::array {\n\n", functions,
                "struct Entry {\n  unsigned end, function;\n  union {\n", members, "  };\n};\n",
                "struct Params {\n  Entry table[", capacity, "];\n};\n\n",  //
                "CUPOLA_KERNEL(", kBlockThreads, ") ", name, "(const Params p) {\n",
                "  int own = 0;\n",  //
                "  CUPOLA_UNROLL for (int step = ", capacity / 2, "; step > 0; step /= 2)\n",
                "    own += p.table[own + step - 1].end <= blockIdx.x ? step : 0;\n",
                "  const unsigned block = blockIdx.x - (own > 0 ? p.table[own - 1].end : 0);\n",
                "  await_earlier_work();\n", calls, "}\n\n}\n");
}

}  // namespace cupola::array
