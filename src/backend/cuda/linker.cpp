#include "backend/cuda/linker.h"

#include <elf.h>

#include <map>

#include "backend/cuda/math_library.h"
#include "backend/cuda/symbols.h"
#include "backend/linking.h"
#include "base/elf.h"
#include "params/cpp_names.h"

namespace cupola::cuda {
namespace {

struct LinkerLibrary {
  explicit LinkerLibrary(CompileTarget target) {
    kNvJitLink.open_first(target, [&](const std::string& candidate) {
      SharedLibrary file(candidate);
      file.keep_loaded();
      path = file.path();
#define CUPOLA_LINKER_RESOLVE(member, symbol, params) file.resolve(member, #symbol);
      CUPOLA_LINKER_ENTRY_POINTS(CUPOLA_LINKER_RESOLVE)
#undef CUPOLA_LINKER_RESOLVE
    });
  }

  std::string path;
#define CUPOLA_LINKER_DECLARE(member, symbol, params) int(*member) params = nullptr;
  CUPOLA_LINKER_ENTRY_POINTS(CUPOLA_LINKER_DECLARE)
#undef CUPOLA_LINKER_DECLARE
};

// The compile's flags that matter to the code which a link makes.
std::vector<std::string> linker_flags(const backend::CompileRequest& request, int architecture,
                                      bool optimizes) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kPrefixes = {
      {{"--gpu-architecture=", "-arch="},
       {"--maxrregcount=", "-maxrregcount="},
       {"--ptxas-options=", "-Xptxas="},
       {"--device-debug", "-g"},
       {"--generate-line-info", "-lineinfo"}}};
  std::vector<std::string> flags = {"-no-cache"};
  for (const std::string& flag : request.flags) {
    for (const auto& [compilers, linkers] : kPrefixes) {
      if (flag.starts_with(compilers)) flags.push_back(concat(linkers, flag.substr(compilers.size())));
    }
  }
  if (std::ranges::none_of(flags, [](const std::string& flag) { return flag.starts_with("-arch="); }))
    flags.push_back(concat("-arch=sm_", architecture));
  if (optimizes) flags.emplace_back("-lto");
  // Only the link knows what a kernel needs together with the functions that it calls.
  if (request.has_flag("--ptxas-options=--verbose")) flags.emplace_back("-verbose");
  return flags;
}

// nvJitLink only prints a second definition, and then goes on with one of the two.
void check_definitions(std::span<const backend::Unit> units) {
  std::vector<backend::Definition> definitions;
  for (const backend::Unit& unit : units) {
    for (const ElfSymbol& symbol : elf_symbols(unit.binary->image)) {
      if (symbol.binding == STB_GLOBAL || (symbol.binding == STB_LOCAL && is_kernel(symbol)))
        definitions.push_back({std::string(symbol.name), &unit});
    }
  }
  backend::require_defined_once(definitions);
}

// Its messages quote mangled names.
std::string with_readable_names(std::string_view message) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(message, '\''))
    parts.push_back(demangle(std::string(part)).value_or(std::string(part)));
  // It has no name for the file that needs a missing symbol, and makes one up.
  return replace_all(join(parts, "'"), "' in 'add'", "'");
}

void add_symbols(backend::Binary& linked, std::span<const backend::Unit> units) {
  std::map<std::string, size_t> statics;
  std::map<std::string_view, backend::Symbol> described;
  for (const backend::Unit& unit : units) {
    for (const ElfSymbol& symbol : elf_symbols(unit.binary->image)) {
      const std::string name(symbol.name);
      if (symbol.binding != STB_WEAK) ++statics[demangle(name).value_or(name)];
    }
    // Several units may have one instance of a template, which only the first can have asked for by name.
    for (const auto* symbols : {&unit.binary->kernels, &unit.binary->variables}) {
      for (const backend::Symbol& symbol : *symbols) described.emplace(symbol.linkage_name, symbol);
    }
  }
  list_symbols(linked);
  for (auto* symbols : {&linked.kernels, &linked.variables}) {
    std::vector<backend::Symbol> known;
    for (const backend::Symbol& symbol : *symbols) {
      if (auto found = described.extract(symbol.linkage_name)) known.push_back(std::move(found.mapped()));
    }
    *symbols = std::move(known);
  }
  for (backend::Symbol& variable : linked.variables) {
    if (statics[demangle(variable.linkage_name).value_or(variable.linkage_name)] > 1)
      variable.refusal = backend::kInSeveralUnits;
  }
}

}  // namespace

backend::Binary link_units(CompileTarget target, const backend::CompileRequest& request) {
  check_definitions(request.units);
  const LinkerLibrary library(target);
  const bool optimizes = std::ranges::any_of(
      request.units, [](const backend::Unit& unit) { return !unit.binary->intermediate.empty(); });
  const std::vector<std::string> flags = linker_flags(request, target.architecture, optimizes);
  std::vector<const char*> pointers;
  for (const std::string& flag : flags) pointers.push_back(flag.c_str());

  LinkHandle link = nullptr;
  const std::unique_ptr<LinkHandle, decltype(library.destroy)> owner(&link, library.destroy);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    if (link == nullptr || get_size(link, &size) != 0 || size == 0) return std::string();
    std::string bytes(size, '\0');
    return get(link, bytes.data()) == 0 ? bytes : std::string();
  };
  const auto check = [&](int result) {
    if (result == 0) return;
    const std::string errors = fetch(library.errors_size, library.errors);
    fail(CUPOLA_ERROR_COMPILE, request.source.name, " does not link:\n",
         errors.empty() ? concat(quote(library.path), " failed with nvJitLinkResult ", result)
                        : with_readable_names(trim(errors.c_str())));
  };
  check(library.create(&link, static_cast<uint32_t>(pointers.size()), pointers.data()));
  for (const auto& [name, binary] : request.units) {
    const bool is_cubin = binary->intermediate.empty();
    const std::string& code = is_cubin ? binary->image : binary->intermediate;
    check(
        library.add(link, is_cubin ? kLinkCubin : kLinkIntermediate, code.data(), code.size(), name.c_str()));
  }
  check(library.complete(link));

  backend::Binary linked = backend::linked_binary(request.units, fetch(library.cubin_size, library.cubin),
                                                  fetch(library.log_size, library.log).c_str());
  add_symbols(linked, request.units);
  return linked;
}

backend::Dependency choose_linker(CompileTarget target) {
  const LinkerLibrary library(target);
  unsigned major = 0;
  unsigned minor = 0;
  library.version(&major, &minor);
  return {library.path, concat(major, '.', minor)};
}

}  // namespace cupola::cuda
