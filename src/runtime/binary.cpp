#include "runtime/binary.h"

#include <algorithm>

#include "base/error.h"
#include "compile/link.h"
#include "params/cpp_names.h"
#include "params/probe.h"
#include "params/type_text.h"

namespace cupola {
namespace {

// Nothing unless the compiler gave each parameter's size and alignment.
std::optional<std::vector<Param>> params_of(const backend::Symbol& symbol) {
  if (auto params = params_from_probe(symbol.probe)) return params;
  const auto function = demangle_function(symbol.linkage_name);
  if (!function || !std::ranges::all_of(function->params, is_fully_described)) return std::nullopt;
  std::vector<Param> params;
  for (const std::string& text : function->params) params.push_back(param_from_demangled(text));
  return params;
}

}  // namespace

Compiled compile_for(backend::Architecture& architecture, CompileJob& job) {
  std::vector<std::string>& flags = job.request.flags;
  if (std::ranges::any_of(flags, [](const auto& flag) { return flag.starts_with("--gpu-architecture="); })) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "a flag cannot name the architecture, which is already ",
         architecture.info().id);
  }
  std::ranges::move(architecture.flags(), std::back_inserter(flags));
  return compile_module(architecture.compiler(), job);
}

std::shared_ptr<Binary> Binary::compile(backend::Architecture& architecture, CompileJob job) {
  const Compiled compiled = compile_for(architecture, job);
  return std::make_shared<Binary>(compiled.binary, architecture.read_log(compiled.binary->log),
                                  std::vector<std::string>{architecture.info().id}, compiled.headers);
}

Binary::Binary(std::shared_ptr<const backend::Binary> compiled, backend::Architecture::Report report,
               std::vector<std::string> targets, const std::set<std::string>& headers)
    : compiled_(std::move(compiled)),
      report_(std::move(report)),
      kernels_(compiled_->kernels, "kernel"),
      targets_(std::move(targets)),
      headers_(headers.begin(), headers.end()) {
  for (const auto* list : {&targets_, &headers_}) {
    for (const std::string& text : *list) texts_.push_back(text.c_str());
  }
}

cupola_binary_info Binary::info() const {
  return {.image = compiled_->image.data(),
          .image_size = compiled_->image.size(),
          .log = report_.warnings.c_str(),
          .kernel_count = kernels_.entries().size(),
          .targets = texts_.data(),
          .target_count = targets_.size(),
          .headers = texts_.data() + targets_.size(),
          .header_count = headers_.size()};
}

cupola_kernel_info Binary::kernel_info(size_t index) const {
  const NameIndex::Entry& entry = kernel(index);
  const auto found = report_.functions.find(entry.symbol->linkage_name);
  if (found == report_.functions.end())
    fail(CUPOLA_ERROR_UNSUPPORTED, "the compiler did not say what ", entry.name, " uses");
  return {.name = entry.listed.c_str(),
          .static_shared_bytes = found->second.static_shared_bytes,
          .local_bytes = found->second.local_bytes,
          .registers = found->second.registers};
}

std::shared_ptr<Signature> Binary::signature(size_t index) const {
  const NameIndex::Entry& entry = kernel(index);
  auto params = params_of(*entry.symbol);
  if (!params) {
    fail(CUPOLA_ERROR_UNSUPPORTED, "the compiler cannot name the parameter types of ", entry.name,
         ", so only a device knows their sizes");
  }
  lay_out(*params);
  return std::make_shared<Signature>(entry.name, CUPOLA_SIGNATURE_COMPILER, std::move(*params));
}

const NameIndex::Entry& Binary::kernel(size_t index) const {
  if (index >= kernels_.entries().size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "the binary has ", count_of(kernels_.entries().size(), "kernel"),
         ", so none at index ", index);
  }
  return kernels_.entries()[index];
}

}  // namespace cupola
