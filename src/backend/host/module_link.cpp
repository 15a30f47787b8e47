#include <algorithm>

#include "backend/host/assembly.h"
#include "backend/host/builds.h"
#include "backend/host/entry_table.h"
#include "backend/host/refusals.h"
#include "backend/linking.h"
#include "base/text.h"

namespace cupola::host {
namespace {

// The C library's functions that a kernel reaches by way of one of the prelude's.
Arguments wraps(const LinkOptions& options) {
  Arguments flags = {"-Wl,--wrap=malloc,--wrap=free,--wrap=__cxa_thread_atexit"};
  if (options.checked) flags.emplace_back("-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
  if (options.has_system_library) {
    flags.emplace_back(
        "-Wl,--wrap=_Znwm,--wrap=_Znam,--wrap=_ZdlPv,--wrap=_ZdaPv,--wrap=_ZdlPvm,--wrap=_ZdaPvm");
  }
  return flags;
}

// The linker finds most such names itself, but not a static kernel's.
void check_definitions(std::span<const backend::Unit> units) {
  std::vector<backend::Definition> definitions;
  for (const backend::Unit& unit : units) {
    const std::string& text = unit.binary->image;
    const std::set<std::string_view> weak = symbols_declared(text, ".weak");
    for (const std::string_view name : symbols_declared(text, ".globl")) {
      if (!weak.contains(name)) definitions.push_back({std::string(name), &unit});
    }
    for (const std::string& name : kernels_of(text, Assembly(text))) {
      if (!weak.contains(name)) definitions.push_back({name, &unit});
    }
  }
  backend::require_defined_once(definitions);
}

}  // namespace

std::string link_module(Toolchain& toolchain, const Arguments& files, const LinkOptions& options) {
  Arguments arguments = wraps(options);
  arguments.insert(arguments.end(), files.begin(), files.end());
  // gcov's own code is added after the wrapping, since it runs outside any kernel.
  if (options.has_coverage) {
    arguments = {
        toolchain.add_file("wrapped.o", toolchain.run("wrapped.o", {arguments, {"-r", "-nostdlib"}})),
        "--coverage"};
  }
  // With -z defs, a function that is declared and never defined is an error here, and not at load.
  arguments.insert(arguments.end(), {"-shared", "-pipe", "-Wl,-z,defs,--gc-sections"});
  // Templates may ask to be exported. That would keep the standard library's, and all that they call, and
  // would give all modules one copy of a variable.
  const std::string exports = toolchain.add_file("exports", "{ global: cupola_host_entries; local: *; };");
  arguments.insert(arguments.end(), {"-Xlinker", "--version-script=" + exports});
  if (options.has_system_library) {
    arguments.emplace_back("-Wl,--as-needed");
  } else if (!options.has_coverage) {
    arguments.insert(arguments.end(), {"-nodefaultlibs", "-lm", "-lc", "-lgcc"});
  }
  return toolchain.run("module.so", {arguments});
}

backend::Binary link_units(const backend::CompileRequest& request, Toolchain& toolchain) {
  const std::span units(request.units);
  check_definitions(units);
  const auto any_has = [&](std::string_view symbol) {
    return std::ranges::any_of(units, [&](const backend::Unit& unit) {
      return unit.binary->image.find(symbol) != std::string::npos;
    });
  };
  Arguments files;
  for (const backend::Unit& unit : units) {
    files.push_back(toolchain.add_file(concat("unit", files.size(), ".s"),
                                       as_unit(unit.binary->image, files.size(), units.size())));
  }
  std::string image = link_module(
      toolchain, files,
      {request.checked, any_has("__wrap__Znwm"), any_has("__gcov_init") || any_has("llvm_gcov_init")});
  backend::Binary linked = backend::linked_binary(units, std::move(image), toolchain.log());
  linked.kernels = refusals_across(units);
  return linked;
}

}  // namespace cupola::host
