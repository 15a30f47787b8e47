#include "array/source/generate.h"

#include "array/source/batch.h"
#include "array/source/functions.h"
#include "array/source/methods.h"
#include "array/source/profiling.h"

namespace cupola::array {
namespace {

void write_body(Writer& writer) {
  switch (writer.schedule().method) {
    case Method::map: return write_map(writer);
    case Method::bins: return write_bins(writer);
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

GeneratedKernel generate_alone(const Expression& expression, const PlannedKernel& planned) {
  GeneratedKernel generated{.parts = {&planned, 1}, .grid = planned.schedule.grid};
  generated.name = kernel_name(expression, generated.parts);
  if (planned.schedule.method == Method::library) return generated;
  Writer writer(expression, planned);
  write_body(writer);
  Writer::Result body = writer.finish();
  const bool has_wide_blocks = planned.schedule.method == Method::rows && !planned.kernel.is_one_pass();
  generated.text =
      concat(include_lines(body.includes), body.own_operations, "namespace cupola::array {\n\n",
             body.declarations, "\nCUPOLA_KERNEL(", has_wide_blocks ? kMaxBlockThreads : kBlockThreads, ") ",
             generated.name, "(const Params p) {\n  await_earlier_work();\n", body.statements, "}\n\n}\n");
  generated.params = std::move(body.params.bytes);
  generated.patches = std::move(body.params.patches);
  return generated;
}

}  // namespace

std::vector<GeneratedKernel> generate(const Expression& expression, const PlannedStep& step) {
  std::vector<GeneratedKernel> launches;
  for (std::span<const PlannedKernel> rest = step.kernels; !rest.empty();) {
    Batch batch;
    for (const PlannedKernel& planned : rest) {
      const Method method = planned.schedule.method;
      if (rest.size() == 1 || (method != Method::map && method != Method::host_map)) break;
      Writer writer(expression, planned, true);
      write_body(writer);
      if (!batch.add(writer.finish(), planned.schedule.grid[0])) break;
    }
    if (batch.size() > 1) {
      const std::span<const PlannedKernel> parts = rest.first(batch.size());
      std::ranges::move(batch.launches(kernel_name(expression, parts), parts), std::back_inserter(launches));
    } else {
      launches.push_back(generate_alone(expression, rest[0]));
    }
    rest = rest.subspan(std::max<size_t>(batch.size(), 1));
  }
  return launches;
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
  backend::CompileRequest request = request_for(concat(
      include_lines({Type(op.input).is_complex() || Type(op.output).is_complex() ? "complex" : "core"}),
      define_op(op, "own", concat("#include <", file, '>')), "CUPOLA_KERNEL(1) check(const ", input, "* in, ",
      working_type(Type(op.output)), "* out) { *out = own(in[0]", op.arity == 2 ? ", in[1]" : "", "); }\n"));
  request.source.name = "operation_" + plain_name(op);
  request.headers.push_back({file, op.body + '\n'});
  return request;
}

}  // namespace cupola::array
