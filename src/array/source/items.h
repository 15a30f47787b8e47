#pragma once

#include "array/source/writer.h"

namespace cupola::array {

// Writes the unrolled loops over one GPU thread's tile of the work. All of its loads come first, so that
// they are in flight together. An item past the end repeats the last one, so that no load needs a branch, and
// is not `live`.
class Items {
 public:
  // `place` binds the loops that differ between items, and declares `live`, for the item called `item`.
  Items(Writer& writer, ThreadTile tile, ValueId lane_loop, LoopSet placed, Writer::Action place);

  // Item `item` is at the row-major position `slot` among `loops`, and its lanes are along the last of those,
  // or else along `lane_loop`. `tag` sets its names apart from those of the items around it.
  static Items along(Writer& writer, ThreadTile tile, const std::vector<ValueId>& loops,
                     const std::string& slot, const std::string& tag = "", ValueId lane_loop = kNoValue);

  // The number of positions that `slot` can take.
  const std::string& slots() const { return slots_; }

  // Makes the loads that `roots` need.
  void fetch(const std::vector<ValueId>& roots) const;

  void for_each_item(const Writer::Action& inside) const;
  void for_each_lane(const Writer::Action& inside) const;
  void for_each(const Writer::Action& inside) const {
    for_each_item([&] { for_each_lane(inside); });
  }

  // Inside for_each.
  std::string lane() const { return tile_.lanes > 1 ? "lane" + tag_ : "0"; }
  std::string is_live() const;

  // Makes all of the kernel's stores, for each lane.
  void store(const std::string& condition = "") const;

 private:
  std::vector<ValueId> loads_for(const std::vector<ValueId>& roots) const;
  bool is_vector(ValueId id) const;
  bool varies_by_lane(ValueId id) const;
  std::string count() const { return tile_.ragged ? "count" + tag_ : ""; }

  Writer& writer_;
  ThreadTile tile_;
  ValueId lane_loop_;
  LoopSet placed_;
  Writer::Action place_;
  std::string tag_;
  std::string slots_;
};

// "CUPOLA_UNROLL for (int name = 0; name < count; ++name)".
std::string unrolled(const std::string& name, int64_t count);

// A short reduction, by one thread.
void write_own_loop(Writer& writer, ValueId reduce);

}  // namespace cupola::array
