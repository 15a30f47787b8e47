#include "array/source/generate.h"

#include "array/source/functions.h"
#include "array/source/methods.h"
#include "array/source/profiling.h"

namespace cupola::array {
namespace {

void write_body(Writer& writer) {
  switch (writer.schedule().method) {
    case Method::map: return write_map(writer);
    case Method::tiles: return write_tiles(writer);
    case Method::rows: return write_rows(writer);
    case Method::columns: return write_columns(writer);
    case Method::scan_lines: return write_scan_lines(writer);
    case Method::scan_tiles: return write_scan_tiles(writer);
    case Method::matmul_tiles:
    case Method::host_matmul: return write_matmul(writer);
    case Method::host_map: return write_host_map(writer);
    case Method::host_rows: return write_host_rows(writer);
    case Method::host_columns: return write_host_columns(writer);
    case Method::host_scan: return write_host_scan(writer);
    case Method::library: throw std::logic_error("a library's product has no source");
  }
}

std::string extents_of(const Kernel& kernel, const std::vector<ValueId>& loops) {
  Dims extents;
  for (const ValueId loop : loops) extents.push_back(kernel[loop].extent);
  return to_string(extents);
}

std::string summary(const Expression& expression, const PlannedKernel& planned) {
  const auto& [term, kernel, schedule] = planned;
  const Node& node = expression.node(term);
  std::vector<std::string> facts = {
      concat(node.type.name(), ' ', to_string(node.shape), " by ", name_of(schedule.method)),
      "loops " + extents_of(kernel, kernel.outer)};
  if (!kernel.inner.empty()) facts.push_back("inner loops " + extents_of(kernel, kernel.inner));
  if (schedule.method == Method::library) return join(facts);

  if (kernel.store().stage > 1) facts.push_back(concat(kernel.store().stage, " passes"));
  if (schedule.resident) facts.emplace_back("rows kept in registers");
  if (!schedule.own_loops.empty()) facts.emplace_back("short reductions unrolled");
  if (schedule.grid[1] > 1) facts.push_back(concat("split ", schedule.grid[1], " ways"));
  facts.push_back(concat(cupola::count_of(schedule.grid[0], "block"), " of ", schedule.block[0], " x ",
                         schedule.block[1], " threads"));
  facts.push_back(concat(cupola::count_of(schedule.share.items, "item"), " of ",
                         cupola::count_of(schedule.share.lanes, "lane")));
  facts.push_back(concat(schedule.wide_index ? 64 : 32, "-bit indices"));
  return join(facts);
}

}  // namespace

GeneratedKernel generate(const Expression& expression, const PlannedKernel& planned) {
  Writer writer(expression, planned);
  write_body(writer);
  const bool has_wide_blocks = planned.schedule.method == Method::rows && !planned.kernel.is_one_pass();
  std::string name = kernel_name(expression, planned.kernel);
  auto [text, params] = writer.finish(name, has_wide_blocks ? 1024 : kBlockThreads);
  return {std::move(name), std::move(text), std::move(params.bytes), std::move(params.patches)};
}

backend::CompileRequest request_for(std::string text) {
  // With no contraction, fusing two operations cannot change how either rounds.
  backend::CompileRequest request{
      .source = {"fused.cu", std::move(text)}, .flags = {"--fmad=false"}, .generated = true};
  for (const auto& [name, header] : array_device_files().files)
    request.headers.push_back({std::string(name), std::string(header)});
  return request;
}

backend::CompileRequest request_to_check(const ElementOp& op) {
  const std::string file = plain_name(op) + ".body";
  const std::string input = working_type(Type(op.input));
  backend::CompileRequest request = request_for(
      concat("#include <cupola/array/core.cuh>\n", define_op(op, "own", concat("#include <", file, '>')),
             "CUPOLA_KERNEL(1) check(const ", input, "* in, ", working_type(Type(op.output)),
             "* out) { *out = own(in[0]", op.arity == 2 ? ", in[1]" : "", "); }\n"));
  request.source.name = "operation_" + plain_name(op);
  request.headers.push_back({file, op.body + '\n'});
  return request;
}

std::string explain(const Expression& expression, const std::vector<PlannedKernel>& plan) {
  std::string summaries = cupola::count_of(plan.size(), "kernel") + '\n';
  std::string sources;
  for (size_t number = 1; const PlannedKernel& planned : plan) {
    summaries += concat(number, ": ", summary(expression, planned), '\n');
    if (planned.schedule.method != Method::library)
      sources += concat("\n// Kernel ", number, '\n', generate(expression, planned).text);
    ++number;
  }
  return summaries + sources;
}

}  // namespace cupola::array
