#include "backend/cuda/symbols.h"

#include <algorithm>
#include <deque>

#include "backend/compiler.h"
#include "base/text.h"
#include "params/cpp_names.h"
#include "params/type_text.h"

namespace cupola::cuda {
namespace {

constexpr uint8_t kEntryPointFlag = 0x10;  // in a cubin symbol's st_other

// A symbol that the source cannot name spoils its whole pass, and is then found by halving. This bounds that.
constexpr size_t kMaxPasses = 32;

// Even a constexpr variable of theirs ends up in the cubin.
constexpr auto kLibraryNamespaces = std::to_array<std::string_view>(
    {"cuda", "cub", "thrust", "std", "cooperative_groups", "nv", "cupola", "cupola_probing"});

// Nothing if the mangled name already says it all.
std::optional<std::string> kernel_facts(const backend::Symbol& kernel) {
  const auto function = demangle_function(kernel.linkage_name);
  if (function && std::ranges::all_of(function->params, is_fully_described)) return std::nullopt;
  // Naming the parameters, not the kernel, also works for overloads.
  if (function && kernel.instantiations.empty()) {
    return concat("cupola_probing::describe<void (*)(", join(function->params), ")>::type");
  }
  const std::string& name = kernel.instantiations.empty() ? kernel.linkage_name : kernel.instantiations[0];
  return concat("decltype(cupola_probing::of_kernel(", backend::address_of_instantiation(name), "))");
}

// Nothing for a function's static, or for what the compiler and NVIDIA's or Cupola's headers define.
std::optional<std::string> variable_name(const std::string& linkage_name) {
  std::string name = demangle(linkage_name).value_or(linkage_name);
  const std::vector<std::string_view> parts = split(without_template_arguments(name), ':');
  const auto is_users = [](std::string_view part) { return is_identifier(part) && !part.starts_with("__"); };
  const bool is_a_librarys =
      parts.size() > 1 && std::ranges::find(kLibraryNamespaces, parts[0]) != kLibraryNamespaces.end();
  if (parts.empty() || is_a_librarys || linkage_name.starts_with("_ZZ") ||
      !std::ranges::all_of(parts, is_users)) {
    return std::nullopt;
  }
  return name;
}

}  // namespace

void ask(Nvrtc& nvrtc, NvrtcJob job, std::span<const Question> questions) {
  job.syntax_only = true;
  std::deque<std::span<const Question>> batches;
  if (!questions.empty()) batches.push_back(questions);
  for (size_t pass = 0; pass < kMaxPasses && !batches.empty(); ++pass) {
    const std::span<const Question> batch = batches.front();
    batches.pop_front();
    job.name_expressions.clear();
    for (const Question& question : batch)
      job.name_expressions.push_back("&cupola_probe<" + question.facts + '>');

    const NvrtcOutput output = nvrtc.run(job);
    if (output.compiled) {
      for (size_t i = 0; i < batch.size(); ++i) batch[i].symbol->probe = output.lowered_names[i];
    } else if (batch.size() > 1) {
      batches.push_back(batch.first(batch.size() / 2));
      batches.push_back(batch.subspan(batch.size() / 2));
    }
  }
}

bool is_kernel(const ElfSymbol& symbol) {
  return symbol.kind == ElfSymbol::Kind::function && (symbol.other & kEntryPointFlag) != 0;
}

void list_symbols(backend::Binary& binary) {
  for (const ElfSymbol& found : elf_symbols(binary.image)) {
    backend::Symbol symbol{.linkage_name = std::string(found.name)};
    if (found.kind == ElfSymbol::Kind::object) {
      if (variable_name(symbol.linkage_name)) binary.variables.push_back(std::move(symbol));
    } else if (is_kernel(found)) {
      binary.kernels.push_back(std::move(symbol));
    }
  }
}

void note_instantiation(backend::Binary& binary, std::string_view linkage_name,
                        const std::string& as_written) {
  for (auto* symbols : {&binary.kernels, &binary.variables}) {
    const auto symbol = std::ranges::find(*symbols, linkage_name, &backend::Symbol::linkage_name);
    if (symbol != symbols->end()) symbol->instantiations.push_back(as_written);
  }
}

std::vector<Question> questions_about(backend::Binary& binary) {
  std::vector<Question> questions;
  for (backend::Symbol& kernel : binary.kernels) {
    if (auto facts = kernel_facts(kernel)) questions.push_back({&kernel, std::move(*facts)});
  }
  for (backend::Symbol& variable : binary.variables) {
    const std::string name = variable_name(variable.linkage_name).value_or("");
    questions.push_back({&variable, concat("decltype(cupola_probing::of_variable(&", name, "))")});
  }
  return questions;
}

}  // namespace cupola::cuda
