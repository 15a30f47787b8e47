#include "array/source/items.h"
#include "array/source/methods.h"
#include "types/device_code.h"

namespace cupola::array {

// A thread for each line.
void write_scan_lines(Writer& writer) {
  const Kernel& kernel = writer.kernel();
  const Share& share = writer.schedule().share;
  const ValueId input = kernel.store().inputs[0];
  writer.include("reduce");
  writer.declare("line", "Index(blockIdx.x) * blockDim.x + threadIdx.x");
  writer.line("if (line >= ", writer.size("lines", kernel.volume(kernel.outer)), ") return;");
  writer.decode("line", kernel.outer);

  writer.line("Running<Sum<", device_name(kernel[input].type), ">> running;");
  const Items items = Items::along(writer, share, kernel.inner, "start + item");
  writer.block(
      concat("CUPOLA_ROLLED for (Index start = 0; start < ", items.slots(), "; start += ", share.items, ')'),
      [&] {
        items.fetch({input});
        items.for_each([&] {
          writer.line("running.add(", writer.value(input), ");");
          writer.store("running.total", kernel[input].type, "live");
        });
      });
}

void write_scan_tiles(Writer& writer) {
  const Kernel& kernel = writer.kernel();
  const Schedule& schedule = writer.schedule();
  const Share& share = schedule.share;
  const ValueId input = kernel.store().inputs[0];
  writer.include("scan");
  const int64_t tile_count = schedule.grid[0] / kernel.volume(kernel.outer);
  const std::string tiles = writer.size("tiles", tile_count);
  writer.decode(writer.declare("line", writer.quotient("Index(blockIdx.x)", "tiles", tile_count)),
                kernel.outer);
  writer.declare("tile", concat("blockIdx.x - line * ", tiles));
  writer.declare(
      "first", concat("(tile * blockDim.x + threadIdx.x / 32 * 32) * ", share.items, " + threadIdx.x % 32"));

  const Items items = Items::along(writer, share, kernel.inner, "first + item * 32");
  const std::string element = concat("values[item][", items.lane(), ']');
  items.fetch({input});
  writer.line(device_name(kernel[input].type), " values[", share.items, "][", share.lanes, "];");
  items.for_each([&] { writer.line(element, " = ", items.is_live(), " ? ", writer.value(input), " : 0;"); });
  const std::string posts = writer.scratch("Post", "posts", 0);
  writer.line("scan_tile(values, {", posts, " + i64{line} * ",
              writer.size("posts_per_line", schedule.partials), ", unsigned(", tiles, "), unsigned(tile)});");
  items.store([&] { return std::string(element); }, kernel[input].type, "");
}

}  // namespace cupola::array
