// On the host a block is one thread, and its innermost loop is a plain one that the compiler can vectorize.
#include "array/source/methods.h"
#include "array/source/passes.h"

namespace cupola::array {
namespace {

// Walks a range of row-major positions among `loops`, in runs along the last of them.
class Runs {
 public:
  Runs(Writer& writer, const std::vector<ValueId>& loops) : writer_(writer), loops_(loops) {}

  // Inside, `at` is the run's first position and `run` its length, which is at most `longest` unless that is
  // 0.
  void for_each(const std::string& begin, const std::string& end, int64_t longest,
                const Writer::Action& inside) const {
    writer_.block(concat("for (Index at = ", begin, "; at < ", end, ";)"), [&] {
      writer_.decode("at", loops_);
      std::string length = end + " - at";
      if (loops_.size() > 1)
        length = concat("smaller(", length, ", ", writer_.extent(loops_.back()), " - ",
                        writer_.loop_name(loops_.back()), ')');
      writer_.declare("run", longest != 0 ? concat("smaller<Index>(", length, ", ", longest, ')') : length);
      inside();
      writer_.line("at += run;");
    });
  }

  // Inside for_each: the loop over the run, with `step` counting.
  void for_each_step(const std::vector<ValueId>& roots, const Writer::Action& inside) const {
    if (!loops_.empty()) writer_.hoist(roots, writer_.kernel()[loops_.back()].loops);
    writer_.block("CUPOLA_INDEPENDENT for (Index step = 0; step < run; ++step)", [&] {
      if (!loops_.empty())
        writer_.bind(loops_.back(), concat('(', writer_.loop_name(loops_.back()), " + step)"));
      inside();
    });
  }

  void store(const std::string& begin, const std::string& end) const {
    for_each(begin, end, 0, [&] { for_each_step(writer_.kernel().stores, [&] { writer_.store_all(); }); });
  }

 private:
  Writer& writer_;
  const std::vector<ValueId>& loops_;
};

// This block's outer positions are from `begin` to `end`.
void declare_outer_range(Writer& writer) {
  const std::string span = writer.size("span", writer.schedule().span);
  writer.declare("begin", concat(writer.block_index(), " * ", span));
  writer.declare("end", concat("smaller(begin + ", span, ", ",
                               writer.size("count", writer.kernel().volume(writer.kernel().outer)), ')'));
}

// And its inner ones from `first` to `last`.
void declare_ranges(Writer& writer) {
  declare_outer_range(writer);
  const int64_t length = writer.kernel().volume(writer.kernel().inner);
  const std::string part = writer.size("part", ceil_div(length, writer.schedule().grid[1]));
  writer.declare("first", "blockIdx.y * " + part);
  writer.declare("last", concat("smaller(first + ", part, ", ", writer.size("length", length), ')'));
}

void for_each_inner(Writer& writer, const Writer::Action& inside) {
  writer.block("for (Index inner = first; inner < last; ++inner)", [&] {
    writer.decode("inner", writer.kernel().inner);
    inside();
  });
}

// The last of a reduction's splits gets the totals of them all, and the others return.
void join_splits(Writer& writer, const Pass& pass, const std::string& element) {
  writer.block("if (gridDim.y > 1)", [&] {
    const std::string span = writer.size("span", writer.schedule().span);
    const auto for_each_total = [&](const std::function<void(const Reduction&, const std::string&)>& inside) {
      writer.block("for (Index own = 0; own < end - begin; ++own)", [&] {
        for (const Reduction& each : pass.reductions)
          inside(each, concat(Pass::partials(each), " + blockIdx.x * gridDim.y * ", span, " + own"));
      });
    };
    pass.declare_scratch(writer);
    for_each_total([&](const Reduction& each, const std::string& partials) {
      writer.line('(', partials, ")[blockIdx.y * ", span, "] = ", each.running, element, ".total;");
    });
    writer.line("if (!arrives_last(counters)) return;");
    for_each_total([&](const Reduction& each, const std::string& partials) {
      writer.line(each.running, element, ".total = gather_partials<", each.reducer, ">(", partials, ", ",
                  span, ", 0, 1);");
    });
  });
}

}  // namespace

void write_host_map(Writer& writer) {
  declare_outer_range(writer);
  Runs(writer, writer.kernel().outer).store("begin", "end");
}

void write_host_rows(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const Runs runs(writer, kernel.inner);
  declare_ranges(writer);
  writer.block("for (Index row = begin; row < end; ++row)", [&] {
    writer.decode("row", kernel.outer);
    for (int stage = 1; stage <= kernel.passes(); ++stage) {
      const Pass pass(writer, stage);
      for (const Reduction& each : pass.reductions)
        writer.line("Running<", each.reducer, "> ", each.running, ';');
      writer.hoist(pass.inputs, kernel.set_of(kernel.inner));
      runs.for_each("first", "last", kHostRun, [&] {
        for (const Reduction& each : pass.reductions)
          writer.line(each.reducer, "::State ", each.chunk, '[', kHostRun, "];");
        runs.for_each_step(pass.inputs, [&] {
          for (const Reduction& each : pass.reductions)
            writer.line(each.chunk, "[step] = ", writer.state(each.id), ';');
        });
        for (const Reduction& each : pass.reductions)
          writer.line(each.running, ".add(fold<", each.reducer, ">(", each.chunk, ", run));");
      });
      if (kernel.is_one_pass()) join_splits(writer, pass, "");  // a block that is split has one row
      for (const Reduction& each : pass.reductions)
        writer.define_from_state(each.id, each.running + ".total");
    }
    kernel.stores_inner() ? runs.store("first", "last") : writer.store_all();
  });
}

void write_host_columns(Writer& writer) {
  const Runs runs(writer, writer.kernel().outer);
  const std::string element = "[at - begin + step]";
  declare_ranges(writer);
  const Pass pass(writer, 1);
  for (const Reduction& each : pass.reductions)
    writer.line("Running<", each.reducer, "> ", each.running, '[', kHostRun, "];");
  runs.for_each("begin", "end", 0, [&] {
    for_each_inner(writer, [&] {
      runs.for_each_step(pass.inputs, [&] {
        for (const Reduction& each : pass.reductions)
          writer.line(each.running, element, ".add(", writer.state(each.id), ");");
      });
    });
  });
  join_splits(writer, pass, "[own]");
  runs.for_each("begin", "end", 0, [&] {
    runs.for_each_step({}, [&] {
      for (const Reduction& each : pass.reductions)
        writer.define_from_state(each.id, concat(each.running, element, ".total"));
      writer.store_all();
    });
  });
}

void write_host_scan(Writer& writer) {
  const FusedKernel& kernel = writer.kernel();
  const Runs runs(writer, kernel.outer);
  const ValueId scan = kernel.find(ValueKind::scan);
  declare_ranges(writer);
  writer.line("Running<", writer.reducer(scan), "> running[", kHostRun, "];");
  runs.for_each("begin", "end", 0, [&] {
    for_each_inner(writer, [&] {
      runs.for_each_step(kernel[scan].inputs, [&] {
        writer.line("running[at - begin + step].add(", writer.state(scan), ");");
        writer.define(scan, "running[at - begin + step].total");
        writer.store_all();
      });
    });
  });
}

}  // namespace cupola::array
