#include "array/source/items.h"
#include "array/source/methods.h"

namespace cupola::array {

// A thread for each line.
void write_scan_lines(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const ThreadTile& tile = writer.schedule().thread_tile;
  const ValueId scan = kernel.find(ValueKind::scan);
  writer.declare("line", "Index(blockIdx.x) * blockDim.x + threadIdx.x");
  writer.line("if (line >= ", writer.size("lines", kernel.volume(kernel.outer)), ") return;");
  writer.decode("line", kernel.outer);

  writer.line("Running<", writer.reducer(scan), "> running;");
  const Items items = Items::along(writer, tile, kernel.inner, "start + item");
  writer.block(
      concat("CUPOLA_ROLLED for (Index start = 0; start < ", items.slots(), "; start += ", tile.items, ')'),
      [&] {
        items.fetch(kernel.stores);
        items.for_each([&] {
          writer.line("running.add(", writer.state(scan), ");");
          writer.define(scan, "running.total");
          writer.store_all("live");
        });
      });
}

void write_scan_tiles(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const Schedule& schedule = writer.schedule();
  const ThreadTile& tile = schedule.thread_tile;
  const ValueId scan = kernel.find(ValueKind::scan);
  writer.include("scan");
  const int64_t tile_count = schedule.grid[0] / kernel.volume(kernel.outer);
  const std::string tiles = writer.size("tiles", tile_count);
  writer.decode(writer.declare("line", writer.quotient("Index(blockIdx.x)", "tiles", tile_count)),
                kernel.outer);
  writer.declare("tile", concat("blockIdx.x - line * ", tiles));
  writer.declare("first",
                 concat("(tile * blockDim.x + threadIdx.x / 32 * 32) * ", tile.items, " + threadIdx.x % 32"));

  const Items items = Items::along(writer, tile, kernel.inner, "first + item * 32");
  const std::string element = concat("values[item][", items.lane(), ']');
  items.fetch(kernel.stores);
  writer.line("using Reducer = ", writer.reducer(scan), ';');
  writer.line("Reducer::State values[", tile.items, "][", tile.lanes, "];");
  items.for_each([&] {
    writer.line(element, " = ", items.is_live(), " ? Reducer::State(", writer.state(scan),
                ") : Reducer::identity();");
  });
  const std::string posts = writer.scratch("Post<Reducer::State>", "posts", 0);
  writer.line("scan_tile<Reducer>(values, {", posts, " + i64{line} * ",
              writer.size("posts_per_line", schedule.partials), ", unsigned(", tiles, "), unsigned(tile)});");
  writer.set_fetched(scan, element);
  items.store();
}

}  // namespace cupola::array
