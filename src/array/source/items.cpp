#include "array/source/items.h"

#include "array/plan/access.h"
#include "array/source/functions.h"

namespace cupola::array {

std::string unrolled(const std::string& name, int64_t count) {
  return concat("CUPOLA_UNROLL for (int ", name, " = 0; ", name, " < ", count, "; ++", name, ')');
}

Items::Items(Writer& writer, ThreadTile tile, ValueId lane_loop, LoopSet placed, Writer::Action place)
    : writer_(writer), tile_(tile), lane_loop_(lane_loop), placed_(placed), place_(std::move(place)) {}

Items Items::along(Writer& writer, ThreadTile tile, const std::vector<ValueId>& loops,
                   const std::string& slot, const std::string& tag, ValueId lane_loop) {
  const int64_t lanes = lane_loop == kNoValue ? tile.lanes : 1;
  if (lane_loop == kNoValue && !loops.empty()) lane_loop = loops.back();
  const std::string slots = tile.exact
                                ? concat(tile.items)
                                : writer.size("slots" + tag, ceil_div(writer.kernel().volume(loops), lanes));
  Items items(writer, tile, lane_loop, writer.kernel().set_of(loops), [=, &writer] {
    writer.line("const bool live", tag, " = ", slot, " < ", slots, ';');
    writer.decode(writer.declare("slot" + tag, concat("smaller<Index>(", slot, ", ", slots, " - 1)")), loops,
                  lanes);
    if (!tile.ragged) return;
    const std::string extent = writer.extent(lane_loop);
    writer.line("const int count", tag, " = smaller<Index>(", lanes, ", ", extent, " - ",
                writer.value(lane_loop), ");");
  });
  items.tag_ = tag;
  items.slots_ = slots;
  return items;
}

void Items::for_each_item(const Writer::Action& inside) const {
  writer_.block(unrolled("item" + tag_, tile_.items), [&] {
    place_();
    inside();
  });
}

void Items::for_each_lane(const Writer::Action& inside) const {
  if (tile_.lanes == 1) return inside();
  const std::string first = writer_.value(lane_loop_);
  writer_.block(unrolled(lane(), tile_.lanes), [&] {
    writer_.bind(lane_loop_,
                 concat('(', first, " + ",
                        tile_.ragged ? concat("smaller(", lane(), ", ", count(), " - 1)") : lane(), ')'));
    inside();
  });
}

std::string Items::is_live() const {
  return concat("live", tag_, tile_.ragged ? concat(" && ", lane(), " < ", count()) : "");
}

bool Items::is_vector(ValueId id) const {
  return tile_.lanes > 1 && array::is_vector(writer_.kernel(), writer_.kernel()[id], lane_loop_, tile_.lanes);
}

bool Items::varies_by_lane(ValueId id) const {
  return tile_.lanes > 1 && (writer_.kernel()[id].loops & writer_.kernel()[lane_loop_].loops) != 0;
}

std::vector<ValueId> Items::loads_for(const std::vector<ValueId>& roots) const {
  std::vector<ValueId> loads;
  std::set<ValueId> seen;
  const std::function<void(ValueId)> visit = [&](ValueId id) {
    const Value& value = writer_.kernel()[id];
    if (writer_.has(id) || (value.loops & placed_) == 0 || value.kind == ValueKind::reduce ||
        !seen.insert(id).second)
      return;
    if (value.is_fetched()) loads.push_back(id);
    for (const ValueId input : value.inputs) visit(input);
  };
  for (const ValueId root : roots) visit(root);
  return loads;
}

void Items::fetch(const std::vector<ValueId>& roots) const {
  const std::vector<ValueId> loads = loads_for(roots);
  if (loads.empty()) return;
  // The loads of a short reduction stay free to be moved out of the loop around it.
  const bool early = tag_.empty();
  const auto item_of = [&](ValueId id) { return concat(writer_.name_for("in", id), "[item", tag_, ']'); };
  const auto element_of = [&](ValueId id) {
    return varies_by_lane(id) ? concat(item_of(id), '[', lane(), ']') : item_of(id);
  };
  for (const ValueId id : loads) {
    const std::string type = memory_type(writer_.kernel()[id].type);
    const std::string array = concat(writer_.name_for("in", id), '[', tile_.items, ']');
    if (is_vector(id)) {
      writer_.line("Pack<", type, ", ", tile_.lanes, "> ", array, ';');
    } else {
      writer_.line(type, ' ', array, varies_by_lane(id) ? concat('[', tile_.lanes, ']') : "", ';');
    }
  }
  for_each_item([&] {
    for (const ValueId id : loads) {
      if (is_vector(id) || !varies_by_lane(id)) {
        writer_.line(item_of(id), " = ", writer_.fetch(id, is_vector(id) ? tile_.lanes : 1, count(), early),
                     ';');
      } else {
        for_each_lane([&] { writer_.line(element_of(id), " = ", writer_.fetch(id, 1, "", early), ';'); });
      }
    }
  });
  for (const ValueId id : loads) writer_.set_fetched(id, element_of(id));
}

void Items::store(const std::string& condition) const {
  const FusedKernel& kernel = writer_.kernel();
  const std::string also = condition.empty() ? "" : " && " + condition;
  std::map<ValueId, std::string> packs;
  for (const ValueId id : kernel.stores) {
    if (is_vector(id)) packs[id] = writer_.name_for("pack", id);
  }
  fetch(kernel.stores);
  for_each_item([&] {
    for (const auto& [id, pack] : packs)
      writer_.line("Pack<", memory_type(kernel[id].type), ", ", tile_.lanes, "> ", pack, "{};");
    for_each_lane([&] {
      for (const ValueId id : kernel.stores) {
        if (packs.contains(id)) {
          writer_.line(packs[id], ".set(", lane(), ", ", writer_.value(kernel[id].inputs[0]), ");");
        } else {
          writer_.store(id, is_live() + also);
        }
      }
    });
    for (const auto& [id, pack] : packs) {
      const std::string test = writer_.may_store(id, concat("live", tag_, also));
      writer_.line(test, "store_pack(", writer_.address(id), ", ", pack, tile_.ragged ? ", " : "", count(),
                   ");");
    }
  });
}

void write_own_loop(Writer& writer, ValueId reduce) {
  const ValueId loop = writer.kernel()[reduce].own_loop;
  if (loop == kNoValue) throw std::logic_error("a generated kernel uses a reduction before its pass");
  const std::string reducer = writer.reducer(reduce);
  const std::string total = writer.name_for("total", reduce);
  const auto add = [&](const std::string& live) {
    writer.line("add_if<", reducer, ">(", live, ", ", total, ", ", writer.state(reduce), ");");
  };

  writer.line("auto ", total, " = ", reducer, "::identity();");
  if (const auto tile = writer.schedule().own_loops.find(reduce); tile != writer.schedule().own_loops.end()) {
    const std::string tag = writer.name_for("_", reduce);
    writer.block("", [&] {
      const Items items = Items::along(writer, tile->second, {loop}, "item" + tag, tag);
      items.fetch(writer.kernel()[reduce].inputs);
      items.for_each([&] { add(items.is_live()); });
    });
  } else {
    const std::string name = writer.loop_name(loop);
    writer.block(concat("for (Index ", name, " = 0; ", name, " < ", writer.extent(loop), "; ++", name, ')'),
                 [&] {
                   writer.bind(loop, name);
                   add("true");
                 });
  }
  writer.define_from_state(reduce, total);
}

}  // namespace cupola::array
