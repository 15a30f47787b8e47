#include "compile/link.h"

#include <algorithm>

#include "base/thread_pool.h"

namespace cupola {

Compiled compile_module(backend::Compiler& compiler, backend::CompileRequest request,
                        std::vector<LinkedSource> links) {
  if (links.empty()) return compile(compiler, std::move(request));

  const backend::SourceFile main = std::exchange(request.source, {});
  std::vector<Compiled> units(1 + links.size());
  const auto compile_unit = [&](size_t index, bool in_lockstep) {
    backend::CompileRequest own = request;
    own.is_unit = true;
    own.in_lockstep = in_lockstep;
    own.source = index == 0 ? main : links[index - 1].source;
    if (index > 0) {
      own.instantiations.clear();
      if (const auto& folder = links[index - 1].folder)
        own.include_paths.insert(own.include_paths.begin(), *folder);
    }
    units[index] = compile(compiler, std::move(own));
  };
  run_side_by_side(units.size(), [&](size_t index) { compile_unit(index, false); });
  if (std::ranges::any_of(units, [](const Compiled& unit) { return unit.binary->in_lockstep; })) {
    run_side_by_side(units.size(), [&](size_t index) {
      if (!units[index].binary->in_lockstep) compile_unit(index, true);
    });
  }

  backend::CompileRequest link{.source = {main.name, ""},
                               .flags = request.flags,
                               .checked = request.checked,
                               .pass = backend::Pass::module_link};
  for (size_t index = 0; index < units.size(); ++index)
    link.units.push_back({index == 0 ? main.name : links[index - 1].source.name, units[index].binary});
  Compiled linked = compile(compiler, std::move(link));
  linked.from_cache &= std::ranges::all_of(units, &Compiled::from_cache);
  return linked;
}

}  // namespace cupola
