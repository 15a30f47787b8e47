#include "array/source/items.h"
#include "array/source/methods.h"
#include "array/source/passes.h"

namespace cupola::array {

void write_columns(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const ThreadTile& tile = writer.schedule().thread_tile;
  const ValueId lane_loop = kernel.outer.back();
  const Items items = Items::along(writer, tile, kernel.inner, "start + item * height + y", "", lane_loop);

  writer.line("const Index y = threadIdx.y, height = blockDim.y;");
  writer.declare("column", "Index(blockIdx.x) * blockDim.x + threadIdx.x");
  const std::string columns = writer.size("columns", kernel.volume(kernel.outer) / tile.lanes);
  writer.decode(writer.declare("own_column", concat("smaller(column, ", columns, " - 1)")), kernel.outer,
                tile.lanes);

  const Pass pass(writer, 1);
  const auto for_each_total = [&](const std::function<void(const Reduction&)>& inside) {
    writer.block(unrolled("lane", tile.lanes), [&] {
      for (const Reduction& each : pass.reductions) inside(each);
    });
  };
  const auto declare_states = [&](std::string Reduction::* name) {
    for (const Reduction& each : pass.reductions)
      writer.line(each.reducer, "::State ", each.*name, '[', tile.lanes, "];");
  };

  for (const Reduction& each : pass.reductions)
    writer.line("Running<", each.reducer, "> ", each.running, '[', tile.lanes, "];");
  writer.hoist(pass.inputs, kernel.set_of(kernel.inner) | (tile.lanes > 1 ? kernel[lane_loop].loops : 0));
  const std::string round = concat("height * ", tile.items);
  writer.block(
      concat("CUPOLA_ROLLED for (Index start = blockIdx.y * ", round, "; start < ", items.slots(),
             "; start += gridDim.y * ", round, ')'),
      [&] {
        items.fetch(pass.inputs);
        declare_states(&Reduction::chunk);
        for_each_total([&](const Reduction& each) {
          writer.line(each.chunk, "[lane] = ", each.reducer, "::identity();");
        });
        items.for_each([&] {
          for (const Reduction& each : pass.reductions) {
            add_to_chunk(writer, each, concat(each.chunk, '[', items.lane(), ']'), "live", "item == 0");
          }
        });
        for_each_total(
            [&](const Reduction& each) { writer.line(each.running, "[lane].add(", each.chunk, "[lane]);"); });
      });
  declare_states(&Reduction::total);
  for_each_total([&](const Reduction& each) {
    writer.line(each.total, "[lane] = across_column<", each.reducer, ">(", each.running, "[lane].total);");
  });

  writer.block("if (gridDim.y > 1)", [&] {
    pass.declare_scratch(writer);
    writer.line("const unsigned stride = blockDim.x * ", tile.lanes,
                ", own = blockIdx.x * gridDim.y * stride + threadIdx.x * ", tile.lanes, ';');
    for_each_total([&](const Reduction& each) {
      writer.line("if (y == 0) ", Pass::partials(each), "[own + blockIdx.y * stride + lane] = ", each.total,
                  "[lane];");
    });
    writer.line("if (!block_arrives_last(counters)) return;");
    for (const Reduction& each : pass.reductions) {
      writer.line("gather_partials<", each.reducer, ">(", each.total, ", ", Pass::partials(each),
                  " + own, stride, y, height);");
    }
    for_each_total([&](const Reduction& each) {
      writer.line(each.total, "[lane] = across_column<", each.reducer, ">(", each.total, "[lane]);");
    });
  });

  writer.line("if (y != 0 || column >= ", columns, ") return;");
  items.for_each_lane([&] {
    for (const Reduction& each : pass.reductions)
      writer.define_from_state(each.id, concat(each.total, '[', items.lane(), ']'));
    writer.store_all();
  });
}

}  // namespace cupola::array
