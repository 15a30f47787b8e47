#include "array/jit/binding.h"

#include "base/overloaded.h"

namespace cupola::array {
namespace {

ByteRange bytes_of(const Array& array) {
  if (array.layout().count() == 0) return {};
  const auto [lowest, highest] = array.layout().bounds();
  const backend::Address start = array.storage().node->address;
  return {start + array.type().bytes_for(static_cast<uint64_t>(lowest)),
          start + array.type().bytes_for(static_cast<uint64_t>(highest) + 1)};
}

}  // namespace

ByteRanges::ByteRanges(std::vector<ByteRange> any) {
  std::ranges::sort(any);
  ranges_.reserve(any.size());
  for (const ByteRange& range : any) {
    if (!ranges_.empty() && range.begin < ranges_.back().end) {
      ranges_.back().end = std::max(ranges_.back().end, range.end);
    } else if (range.size() > 0) {
      ranges_.push_back(range);
    }
  }
}

std::optional<size_t> ByteRanges::find(const ByteRange& range) const {
  const auto found = std::ranges::upper_bound(ranges_, range.begin, {}, &ByteRange::end);
  if (found == ranges_.end() || found->begin >= range.end) return std::nullopt;
  return found - ranges_.begin();
}

Binding::Binding(Stream& stream, std::span<const JitArgument> arguments, const ByteRanges& reached) {
  arrays.reserve(arguments.size());
  for (const JitArgument& argument : arguments) {
    if (const auto* array = std::get_if<const Array*>(&argument)) {
      stream.device().require_same((*array)->storage().device, "the array");
      arrays.push_back({*array});
    }
  }
  with_lock(stream, [&](Session& session) {
    std::vector<NodePtr> pending;
    for (const BoundArray& bound : arrays) {
      if (const NodePtr& node = bound.array->storage().node; node->is_pending()) pending.push_back(node);
    }
    session.evaluate_in_turn(std::move(pending));
    for (BoundArray& bound : arrays) {
      const Node& node = *bound.array->storage().node;
      Memory::of(node).require_value();
      bound.buffer = node.buffer;
      bound.range = bytes_of(*bound.array);
    }
  });
  find_areas(reached);

  Fingerprint fingerprint;
  fingerprint.add(backend::address_of(&stream.device()), stream.context()->planned_multiprocessors());
  for (auto bound = arrays.begin(); const JitArgument& argument : arguments) {
    fingerprint.add(argument.index());
    std::visit(Overloaded{
                   [&](const Array* array) {
                     const ByteRange area = bound->area ? areas[*bound->area] : ByteRange{};
                     fingerprint.add(array->type().id(), array->is_read_only(), array->shape(),
                                     array->layout().strides, bound->area.value_or(SIZE_MAX),
                                     bound->range.begin - area.begin, area.begin % Expression::kVectorBytes);
                     ++bound;
                   },
                   [&](const Real& real) {
                     fingerprint.add(real.type);
                     reals.push_back(real.value);
                   },
                   [&](const cupola_arg& number) {
                     fingerprint.add(number.kind, number.type, number.value.u64, number.value.words[1]);
                   },
               },
               argument);
  }
  key = fingerprint.digest();
}

void Binding::find_areas(const ByteRanges& reached) {
  std::vector<ByteRange> ranges;
  ranges.reserve(arrays.size());
  for (const BoundArray& bound : arrays) ranges.push_back(bound.range);
  const ByteRanges merged(std::move(ranges));
  std::vector<std::optional<size_t>> area_of(merged.all().size());
  for (BoundArray& bound : arrays) {
    const std::optional<size_t> index = merged.find(bound.range);
    if (!index || reached.find(merged.all()[*index])) continue;
    if (!area_of[*index]) {
      area_of[*index] = areas.size();
      areas.push_back(merged.all()[*index]);
    }
    bound.area = area_of[*index];
  }
}

}  // namespace cupola::array
