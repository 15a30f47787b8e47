#include "backend/host/refusals.h"

#include <algorithm>
#include <set>

#include "backend/host/translate.h"
#include "base/text.h"
#include "params/cpp_names.h"

namespace cupola::host {
namespace {

using Names = std::set<std::string_view>;
using IsSupplied = std::function<bool(std::string_view)>;

bool is_runtime_call(const Assembly& assembly, std::string_view name) {
  return name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z' &&
         !assembly.section_of(name);
}

bool is_initializer(std::string_view section) {
  return section.starts_with(".text.startup") || section.find("_GLOBAL__sub_I") != std::string_view::npos ||
         section.find("__static_initialization") != std::string_view::npos ||
         section.find("__cxx_global_var_init") != std::string_view::npos;
}

// The variables that the module's initializers name, and so may set. Those never run.
Names initialized_variables(const Assembly& assembly) {
  Names names;
  for (const Assembly::Section& section : assembly.sections()) {
    if (!is_initializer(section.name)) continue;
    for (const Assembly::Use& use : section.references) {
      const auto home = assembly.section_of(use.name);
      const std::string_view kind = home ? assembly.sections()[*home].name : "";
      if (kind.starts_with(".bss") || (kind.starts_with(".data") && !kind.starts_with(".data.rel.ro")))
        names.insert(use.name);
    }
  }
  return names;
}

// A search through all that one kernel refers to, the nearest first.
class Search {
 public:
  Search(const Assembly& assembly, const Names& uninitialized, const IsSupplied& is_supplied)
      : assembly_(assembly), uninitialized_(uninitialized), is_supplied_(is_supplied) {}

  // A line for each obstacle.
  std::string from(std::string_view kernel) {
    reach(kernel, kNoCaller, {});
    for (size_t step = 0; step < steps_.size(); ++step) {
      const Assembly::Section& section = assembly_.sections()[steps_[step].section];
      for (const Assembly::Use& refusal : section.refusals) report(refusal.name, refusal.place, step);
      for (const auto& [name, place] : section.references) {
        if (uninitialized_.contains(name)) {
          report(concat("the dynamic initialization of ",
                        demangle(std::string(name)).value_or(std::string(name))),
                 place, step);
        } else if (is_runtime_call(assembly_, name)) {
          report(concat("the device runtime (", name, ')'), place, step);
        } else {
          reach(name, step, place);
        }
      }
    }
    return join(lines_, "\n");
  }

 private:
  static constexpr size_t kNoCaller = SIZE_MAX;

  struct Step {
    size_t section;
    size_t caller;  // an earlier step
    Assembly::Place call;
  };

  bool is_users(const Assembly::Place& place) const { return place.line != 0 && !is_supplied_(place.file); }

  void reach(std::string_view symbol, size_t caller, const Assembly::Place& call) {
    const auto section = assembly_.section_of(symbol);
    if (!section) return;
    // A refused built-in is visited for each line that calls it, so that each is named.
    const bool is_refused = !assembly_.sections()[*section].refusals.empty() && is_users(call);
    if (visited_.emplace(*section, is_refused ? call.file : "", is_refused ? call.line : 0).second)
      steps_.push_back({*section, caller, call});
  }

  void report(std::string_view feature, Assembly::Place place, size_t step) {
    std::vector<std::string> places;
    for (; step != kNoCaller; place = steps_[step].call, step = steps_[step].caller) {
      if (is_users(place)) places.push_back(concat(place.file, ':', place.line));
    }
    std::string line = concat(places.empty() ? "" : places[0] + ": ", feature, " cannot run on the host");
    if (!reported_.insert(line).second) return;
    if (places.size() > 1) line += concat(" (called from ", join(std::span(places).subspan(1)), ')');
    lines_.push_back(std::move(line));
  }

  const Assembly& assembly_;
  const Names& uninitialized_;
  const IsSupplied& is_supplied_;
  std::vector<Step> steps_;
  std::set<std::tuple<size_t, std::string_view, size_t>> visited_;
  std::set<std::string> reported_;
  std::vector<std::string> lines_;
};

// What a unit refers to and leaves to the others.
Names imports_reached(const Assembly& assembly, std::string_view symbol) {
  Names imports;
  std::set<size_t> visited;
  for (std::vector<std::string_view> left = {symbol}; !left.empty();) {
    const std::string_view name = left.back();
    left.pop_back();
    if (const auto section = assembly.section_of(name); !section) {
      imports.insert(name);
    } else if (visited.insert(*section).second) {
      for (const Assembly::Use& use : assembly.sections()[*section].references) left.push_back(use.name);
    }
  }
  return imports;
}

// Where a use of the module, or another unit, can enter it.
std::set<std::string> ways_in(std::string_view text, const Assembly& assembly, bool is_unit) {
  std::set<std::string> names = kernels_of(text, assembly);
  if (!is_unit) return names;
  for (const std::string_view name : symbols_declared(text, ".globl")) names.emplace(name);
  return names;
}

}  // namespace

// An entry's first word is the address of what it describes, unless it lies in that kernel's own body.
std::set<std::string> kernels_of(std::string_view text, const Assembly& assembly) {
  std::set<std::string> kernels;
  for (const std::string_view entry : labels_with(text, kEntryVariable)) {
    std::string symbol = enclosing_function(entry, kEntryVariable);
    if (const auto& uses = assembly.sections()[assembly.section_of(entry).value_or(0)].references;
        symbol.empty() && !uses.empty())
      symbol = uses[0].name;
    const auto section = assembly.section_of(symbol);
    if (section && assembly.sections()[*section].name.starts_with(".text")) kernels.insert(std::move(symbol));
  }
  return kernels;
}

Refusals find_refusals(std::string_view assembly, bool is_unit,
                       const std::function<std::string()>& unoptimized, const IsSupplied& is_supplied) {
  const auto has = [&](std::string_view text) { return assembly.find(text) != std::string_view::npos; };
  if (!has("cupola refuses") && !has("cuda") && !has(".text.startup") && !has("_GLOBAL__sub_I")) return {};

  const Assembly optimized(assembly);
  Refusals found;
  Names calls;
  for (const Assembly::Section& section : optimized.sections()) {
    for (const Assembly::Use& use : section.references) {
      if (is_runtime_call(optimized, use.name) && calls.insert(use.name).second)
        found.runtime_calls.emplace_back(use.name);
    }
  }
  const Names maybe_initialized = initialized_variables(optimized);
  for (const std::string& kernel : ways_in(assembly, optimized, is_unit)) {
    if (!Search(optimized, maybe_initialized, is_supplied).from(kernel).empty())
      found.kernels.push_back({.linkage_name = kernel});
  }
  if (found.kernels.empty()) return found;

  // With inlining, an initializer also names the variables that a constructor of the host code merely uses.
  // Without optimizing, it names those whose constructors are empty. So only those of both lists count.
  const std::string text = unoptimized();
  const Assembly plain(text);
  Names initialized = initialized_variables(plain);
  std::erase_if(initialized, [&](std::string_view name) { return !maybe_initialized.contains(name); });
  for (backend::Symbol& kernel : found.kernels)
    kernel.refusal = Search(plain, initialized, is_supplied).from(kernel.linkage_name);
  std::erase_if(found.kernels, [](const backend::Symbol& kernel) { return kernel.refusal.empty(); });
  return found;
}

std::vector<backend::Symbol> refusals_across(std::span<const backend::Unit> units) {
  std::map<std::string, std::string, std::less<>> refused;
  for (const backend::Unit& unit : units) {
    for (const backend::Symbol& symbol : unit.binary->kernels)
      refused.emplace(symbol.linkage_name, symbol.refusal);
  }
  if (refused.empty()) return {};

  std::vector<std::pair<std::string, Names>> imports;
  for (const backend::Unit& unit : units) {
    const Assembly assembly(unit.binary->image);
    for (const std::string& name : ways_in(unit.binary->image, assembly, true))
      imports.emplace_back(name, imports_reached(assembly, name));
  }
  for (size_t known = 0; known != refused.size();) {
    known = refused.size();
    for (const auto& [name, needed] : imports) {
      for (const std::string_view other : needed) {
        if (const auto cause = refused.find(other); cause != refused.end())
          refused.emplace(name, cause->second);
      }
    }
  }
  std::vector<backend::Symbol> symbols;
  for (const auto& [name, refusal] : refused) symbols.push_back({.linkage_name = name, .refusal = refusal});
  return symbols;
}

}  // namespace cupola::host
