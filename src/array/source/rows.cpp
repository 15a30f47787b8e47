#include "array/source/items.h"
#include "array/source/methods.h"
#include "array/source/passes.h"

namespace cupola::array {
namespace {

class Rows {
 public:
  explicit Rows(Writer& writer)
      : writer_(writer),
        kernel_(writer.kernel()),
        items_(
            Items::along(writer, writer.schedule().thread_tile, kernel_.inner, "start + item * width + x")) {}

  void write() {
    writer_.line(is_alone() ? "constexpr Index x = 0, width = 1;"
                            : "const Index x = threadIdx.x, width = blockDim.x;");
    writer_.declare("row", "Index(blockIdx.x) * blockDim.y + threadIdx.y");
    const std::string rows = writer_.size("rows", kernel_.volume(kernel_.outer));
    writer_.line("const bool has_row = row < ", rows, ';');
    writer_.decode(writer_.declare("own_row", concat("smaller(row, ", rows, " - 1)")), kernel_.outer);
    if (writer_.schedule().resident) writer_.declare("start", "0");

    for (int stage = 1; stage <= kernel_.passes(); ++stage) write_pass(Pass(writer_, stage));
    if (kernel_.stores_inner()) {
      along_row(kernel_.stores, [&] { items_.store("has_row"); });
    } else {
      writer_.block("if (has_row && x == 0)", [&] { writer_.store_all(); });
    }
  }

 private:
  bool is_alone() const { return writer_.schedule().thread_tile.exact; }

  // A resident row needs no loop, so what one pass loads is still in scope for the next.
  void along_row(const std::vector<ValueId>& roots, const Writer::Action& inside) {
    writer_.hoist(roots, kernel_.set_of(kernel_.inner));
    if (writer_.schedule().resident) return inside();
    const std::string round = concat("width * ", writer_.schedule().thread_tile.items);
    writer_.block(concat("CUPOLA_ROLLED for (Index start = blockIdx.y * ", round, "; start < ",
                         items_.slots(), "; start += gridDim.y * ", round, ')'),
                  inside);
  }

  void write_pass(const Pass& pass) {
    for (const Reduction& each : pass.reductions)
      writer_.line("Running<", each.reducer, "> ", each.running, ';');
    along_row(pass.inputs, [&] {
      items_.fetch(pass.inputs);
      for (const Reduction& each : pass.reductions)
        writer_.line("auto ", each.chunk, " = ", each.reducer, "::identity();");
      items_.for_each([&] {
        for (const Reduction& each : pass.reductions) {
          const std::string is_first = concat("item == 0 && ", items_.lane(), " == 0");
          add_to_chunk(writer_, each, each.chunk, items_.is_live(), is_first);
        }
      });
      for (const Reduction& each : pass.reductions) writer_.line(each.running, ".add(", each.chunk, ");");
    });
    for (const Reduction& each : pass.reductions)
      writer_.line("auto ", each.total, " = ", across_row(each, each.running + ".total"), ';');
    if (kernel_.is_one_pass()) writer_.block("if (gridDim.y > 1)", [&] { join_splits(pass); });
    for (const Reduction& each : pass.reductions) writer_.define_from_state(each.id, each.total);
  }

  void join_splits(const Pass& pass) {
    pass.declare_scratch(writer_);
    for (const Reduction& each : pass.reductions) {
      writer_.line("if (x == 0) ", Pass::partials(each),
                   "[blockIdx.x * gridDim.y + blockIdx.y] = ", each.total, ';');
    }
    writer_.line("if (!block_arrives_last(counters)) return;");
    for (const Reduction& each : pass.reductions) {
      writer_.line(each.total, " = ",
                   across_row(each, concat("gather_partials<", each.reducer, ">(", Pass::partials(each),
                                           " + blockIdx.x * gridDim.y, 1, x, width)")),
                   ';');
    }
  }

  std::string across_row(const Reduction& reduction, const std::string& state) {
    if (is_alone()) return state;
    return concat("across_row<", reduction.reducer, ", ", tags_++, ">(", state, ')');
  }

  Writer& writer_;
  const FusedKernel& kernel_;
  const Items items_;
  int tags_ = 0;
};

}  // namespace

void write_rows(Writer& writer) { Rows(writer).write(); }

}  // namespace cupola::array
