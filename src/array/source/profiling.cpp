#include "array/source/profiling.h"

#include <algorithm>

#include "array/source/functions.h"
#include "base/error.h"
#include "base/process.h"

namespace cupola::array {
namespace {

// Empty for a value that only moves or converts elements.
std::string operation_of(const Expression& expression, const Value& value) {
  constexpr std::array kCombiners = {"", "sum", "prod", "min", "max", "argmin", "argmax"};
  switch (value.kind) {
    case ValueKind::element: return plain_name(*expression.node(value.term).as<ops::Element>().op);
    case ValueKind::random_bits: return "random";
    case ValueKind::index: return "index";
    case ValueKind::reduce: return kCombiners.at(static_cast<size_t>(value.combiner));
    case ValueKind::scan: return concat("cumulative_", kCombiners.at(static_cast<size_t>(value.combiner)));
    case ValueKind::product: return "matmul";
    default: return "";
  }
}

// Whatever bytes the path has, they stay inside the literal.
std::string line_directive(std::string_view path) {
  std::string text = "#line 1 \"";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = is_word_character(c) || c == '/' || c == '.' || c == '-';
    text += is_plain ? std::string(1, c) : concat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
  }
  return text + "\"\n";
}

}  // namespace

std::string kernel_name(const Expression& expression, std::span<const PlannedKernel> parts) {
  constexpr size_t kMostNamed = 6;
  const FusedKernel& kernel = parts[0].kernel;
  std::vector<std::string> operations;
  for (const PlannedKernel& part : parts) {
    for (const Value& value : part.kernel.values) {
      std::string operation = operation_of(expression, value);
      if (!operation.empty() && std::ranges::count(operations, operation) == 0)
        operations.push_back(std::move(operation));
    }
  }
  if (parts.size() > 1) {
    std::ranges::sort(operations);  // the order of the parts makes no other kernel
    operations.emplace_back("concat");
  }
  if (operations.empty()) {
    const bool loads = std::ranges::count(kernel.values, ValueKind::load, &Value::kind) > 0;
    operations.emplace_back(loads ? "copy" : "fill");
  }
  if (operations.size() > kMostNamed) {
    operations.erase(operations.begin() + kMostNamed - 1, operations.end() - 1);
    operations.insert(operations.end() - 1, "etc");
  }
  return concat("fused_", join(operations, "_"), '_', expression.node(kernel.store().term).type.name());
}

void keep_source(std::string_view kernel_name, backend::CompileRequest& request) {
  const auto folder = environment("CUPOLA_KEEP_SOURCE");
  if (!folder) return;
  const std::string absolute = absolute_path(*folder);
  // NVRTC would end the path there, and read the rest as PTX.
  if (absolute.find('"') != std::string::npos)
    fail(CUPOLA_ERROR_INVALID_VALUE, "CUPOLA_KEEP_SOURCE: ", quote(absolute), " has a double quote in it");
  const auto keep = [&](std::string_view name, std::string& text) {
    const std::string path = concat(absolute, '/', name);
    try {
      write_file(path, text);
    } catch (const Error& error) {
      fail(error.status(), "CUPOLA_KEEP_SOURCE: ", error.what());
    }
    text.insert(0, line_directive(path));
  };
  constexpr size_t kDigits = 12;
  std::string& source = request.source.text;
  keep(concat(kernel_name, '-', to_hex(digest_of(source)).substr(0, kDigits), ".cu"), source);
  for (auto& [name, text] : request.headers) keep(name, text);
  request.flags.emplace_back("--generate-line-info");
}

}  // namespace cupola::array
