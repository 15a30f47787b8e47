#include "backend/host/ptx/matching.h"

#include <algorithm>

#include "base/text.h"

namespace cupola::host::ptx {
namespace {

bool is_among(std::string_view word, std::string_view alternatives) {
  while (!alternatives.empty()) {
    const std::string_view one = alternatives.substr(0, alternatives.find('|'));
    alternatives.remove_prefix(std::min(one.size() + 1, alternatives.size()));
    const auto group = one[0] <= 'Z' ? std::ranges::find(groups(), one, &Group::name) : groups().end();
    if (group != groups().end() ? is_among(word, group->alternatives) : one == word) return true;
  }
  return false;
}

}  // namespace

size_t bits_of(std::string_view type) {
  if (type == "pred") return 1;
  if (is_among(type, "b8|s8|u8|e4m3|e5m2")) return 8;
  if (is_among(type, "b16|s16|u16|f16|bf16|e4m3x2|e5m2x2")) return 16;
  if (is_among(type, "b32|s32|u32|f32|tf32|f16x2|bf16x2")) return 32;
  return is_among(type, "b64|s64|u64|f64") ? 64 : 0;
}

Name::Name(std::string_view dotted) {
  for (const std::string_view word : split(dotted, '.')) {
    has_cache_policy |= word == "L2::cache_hint";
    if (opcode.empty()) {
      opcode = word;
    } else if (bits_of(word) != 0) {
      types.push_back(word);
    } else if (!word.starts_with("L1::") && !word.starts_with("L2::")) {
      // On the host, a block is always alone in its cluster.
      modifiers.push_back(word == "shared::cta" || word == "shared::cluster" ? "shared" : word);
    }
  }
}

bool Name::has(std::string_view modifier) const { return std::ranges::count(modifiers, modifier) != 0; }

bool Name::fits(const Instruction& row) const {
  const std::string_view opcodes = row.syntax.substr(0, row.syntax.find(' '));
  if (!is_among(opcode, opcodes) || !std::ranges::equal(types, split(row.types, ' '), is_among)) return false;
  size_t used = 0;
  for (std::string_view slot : split(row.syntax.substr(opcodes.size()), ' ')) {
    const bool is_optional = slot.ends_with('?');
    slot.remove_suffix(is_optional ? 1 : 0);
    const bool is_filled =
        std::ranges::any_of(modifiers, [&](std::string_view word) { return is_among(word, slot); });
    if (!is_filled && !is_optional) return false;
    used += is_filled ? 1 : 0;
  }
  return used == modifiers.size();
}

}  // namespace cupola::host::ptx
