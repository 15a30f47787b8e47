#include "array/source/functions.h"
#include "array/source/items.h"
#include "array/source/methods.h"

namespace cupola::array {

void write_map(Writer& writer) {
  const ThreadTile& tile = writer.schedule().thread_tile;
  writer.declare(
      "first", concat("Index(", writer.block_index(), ") * ", kBlockThreads * tile.items, " + threadIdx.x"));
  Items::along(writer, tile, writer.kernel().outer, concat("first + item * ", kBlockThreads)).store();
}

// Each block combines many values in bins of its own, in shared memory, and then those into the target.
void write_bins(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const ThreadTile& tile = writer.schedule().thread_tile;
  const Value& store = kernel.store();
  const std::string count = writer.size("bins", kernel.bounds(store.at).second - store.at.offset + 1);
  const std::string each_bin =
      concat("for (Index bin = threadIdx.x; bin < ", count, "; bin += ", kBlockThreads, ") ");
  writer.line("__shared__ ", memory_type(store.type), " bins[", writer.schedule().tile[0], "];");
  writer.line(each_bin, "bins[bin] = 0;");
  writer.line("__syncthreads();");
  const Items items = Items::along(writer, tile, kernel.outer, concat("start + item * ", kBlockThreads));
  const int64_t round = kBlockThreads * tile.items;
  writer.block(concat("CUPOLA_ROLLED for (Index start = Index(blockIdx.x) * ", round,
                      " + threadIdx.x; start < ", items.slots(), "; start += gridDim.x * ", round, ')'),
               [&] { items.store(); });
  writer.line("__syncthreads();");
  writer.line(each_bin, writer.combining_function(store.combiner, false), '(',
              writer.pointer(kernel.stores[0]), " + bin, bins[bin]);");
}

// A block reads its tile of each staged load along that load's own loop, and writes along the store's.
void write_tiles(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const Schedule& schedule = writer.schedule();
  const std::array sides = {kernel.outer.back(), schedule.across};
  const std::array<std::string, 2> names = {"along", "across"};

  std::string rest = writer.declare("tile", "blockIdx.x");
  for (size_t side = 0; side < 2; ++side) {
    const int64_t tiles = ceil_div(kernel[sides.at(side)].extent, schedule.tile.at(side));
    const std::string above =
        writer.declare("above_" + names.at(side), writer.quotient(rest, names.at(side), tiles));
    writer.declare("first_" + names.at(side),
                   concat('(', rest, " - ", above, " * ", writer.size("tiles_" + names.at(side), tiles),
                          ") * ", schedule.tile.at(side)));
    rest = above;
  }
  std::vector<ValueId> others = kernel.outer;
  std::erase_if(others, [&](ValueId loop) { return loop == sides[0] || loop == sides[1]; });
  writer.decode(rest, others);

  // Neighbouring threads walk the side `fast`.
  const auto walking = [&](size_t fast) {
    return Items(writer, schedule.thread_tile, kNoValue, kernel.set_of({sides[0], sides[1]}), [&, fast] {
      const int64_t side_length = schedule.tile.at(fast);
      // Written so that what varies with the item is a constant.
      if (side_length <= kBlockThreads) {
        writer.line("const int ", names.at(fast), " = threadIdx.x % ", side_length, ", ", names.at(1 - fast),
                    " = threadIdx.x / ", side_length, " + item * ", kBlockThreads / side_length, ';');
      } else {
        const int64_t rounds = side_length / kBlockThreads;
        writer.line("const int ", names.at(fast), " = threadIdx.x + item % ", rounds, " * ", kBlockThreads,
                    ", ", names.at(1 - fast), " = item / ", rounds, ';');
      }
      std::vector<std::string> tests;
      for (size_t side = 0; side < 2; ++side) {
        const std::string wanted = concat("first_", names.at(side), " + ", names.at(side));
        const std::string extent = writer.extent(sides.at(side));
        writer.bind(sides.at(side), writer.declare(writer.loop_name(sides.at(side)),
                                                   concat("smaller<Index>(", wanted, ", ", extent, " - 1)")));
        tests.push_back(concat(wanted, " < ", extent));
      }
      writer.line("const bool live = ", join(tests, " && "), ';');
    });
  };
  const auto staged = [&](ValueId id) { return writer.name_for("tile", id) + "[along][across]"; };

  for (const ValueId id : schedule.staged) {
    // A word of padding puts each row in another bank.
    const auto padding = static_cast<int64_t>(std::max<size_t>(sizeof(uint32_t) / kernel[id].type.size(), 1));
    writer.line("__shared__ ", memory_type(kernel[id].type), ' ', writer.name_for("tile", id), '[',
                schedule.tile[0], "][", schedule.tile[1] + padding, "];");
  }
  writer.block("", [&] {
    const Items reading = walking(1);
    reading.fetch(schedule.staged);
    reading.for_each([&] {
      for (const ValueId id : schedule.staged) writer.line(staged(id), " = ", writer.value(id), ';');
    });
  });
  writer.line("__syncthreads();");
  for (const ValueId id : schedule.staged) writer.set_fetched(id, staged(id));
  walking(0).store();
}

}  // namespace cupola::array
