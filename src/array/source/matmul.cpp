#include "array/source/functions.h"
#include "array/source/methods.h"

namespace cupola::array {

void write_matmul(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const Schedule& schedule = writer.schedule();
  const ValueId product_id = kernel.find(ValueKind::product);
  const Value& product = kernel[product_id];
  const ValueId rows = kernel.outer.end()[-2];
  const ValueId columns = kernel.outer.back();
  const ValueId depth = kernel.inner[0];
  const Type type = widened(product.type);
  writer.include("matmul");
  writer.line("using T = ", working_type(type), ';');

  std::string rest = writer.declare("tile", "blockIdx.x");
  for (size_t side = 0; const std::string name : {"column", "row"}) {
    const int64_t tiles = ceil_div(kernel[side == 0 ? columns : rows].extent, schedule.tile.at(side));
    const std::string above = writer.declare("above_" + name, writer.quotient(rest, name, tiles));
    writer.declare("first_" + name,
                   concat('(', rest, " - ", above, " * ", writer.size(name + "_tiles", tiles), ") * ",
                          schedule.tile.at(side++)));
    rest = above;
  }
  writer.decode(rest, {kernel.outer.begin(), kernel.outer.end() - 2});

  const auto lambda = [&](std::string_view name, ValueId first, ValueId second, std::string_view more,
                          const Writer::Action& inside) {
    writer.block(concat("const auto ", name, " = [&](Index first, Index second", more, ')'), [&] {
      writer.bind(first, "first");
      writer.bind(second, "second");
      inside();
    });
    writer.line(';');
  };
  lambda("lhs", rows, depth, "", [&] { writer.line("return T(", writer.value(product.inputs[0]), ");"); });
  lambda("rhs", depth, columns, "", [&] { writer.line("return T(", writer.value(product.inputs[1]), ");"); });
  lambda("put", rows, columns, ", T total", [&] {
    writer.define(product_id, conversion("total", type, product.type));
    writer.store_all();
  });

  const std::vector<std::string> extents = {"first_row", writer.extent(rows), "first_column",
                                            writer.extent(columns), writer.extent(depth)};
  writer.line(schedule.method == Method::host_matmul ? "multiply_alone" : "multiply_in_block", "<T, ",
              schedule.tile[0], ", ", schedule.tile[1], ">(Product<Index>{", join(extents),
              "}, lhs, rhs, put);");
}

}  // namespace cupola::array
