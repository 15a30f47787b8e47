#include "compile/link.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "compile/fields.h"

namespace cupola {
namespace {

// The job's own source is the first.
backend::CompileRequest unit_request(const CompileJob& job, size_t index) {
  backend::CompileRequest request = job.request;
  request.is_unit = true;
  request.keeps_ptx = false;
  if (index == 0) return request;
  const auto& [source, folder] = job.links[index - 1];
  request.source = source;
  request.instantiations.clear();
  if (folder) request.include_paths.insert(request.include_paths.begin(), *folder);
  return request;
}

}  // namespace

Compiled compile_module(backend::Compiler& compiler, const CompileJob& job) {
  if (job.links.empty()) return compile(compiler, job.request);

  std::vector<Compiled> units(1 + job.links.size());
  run_side_by_side(units.size(),
                   [&](size_t index) { units[index] = compile(compiler, unit_request(job, index)); });
  if (std::ranges::any_of(units, [](const Compiled& unit) { return unit.binary->in_lockstep; })) {
    run_side_by_side(units.size(), [&](size_t index) {
      if (units[index].binary->in_lockstep) return;
      backend::CompileRequest request = unit_request(job, index);
      request.in_lockstep = true;
      units[index] = compile(compiler, std::move(request));
    });
  }

  const std::string& name = job.request.source.name;
  backend::CompileRequest link{.source = {name, ""},
                               .flags = job.request.flags,
                               .checked = job.request.checked,
                               .pass = backend::Pass::module_link};
  for (size_t index = 0; index < units.size(); ++index)
    link.units.push_back({index == 0 ? name : job.links[index - 1].source.name, units[index].binary});
  Compiled linked = compile(compiler, std::move(link));
  linked.from_cache &= std::ranges::all_of(units, &Compiled::from_cache);
  for (Compiled& unit : units) linked.headers.merge(unit.headers);
  return linked;
}

Digest key_of_module(backend::Compiler& compiler, const CompileJob& job) {
  FieldWriter keys;
  for (size_t index = 0; index <= job.links.size(); ++index)
    keys.add(to_hex(key_of(compiler, unit_request(job, index))));
  return digest_of(keys.bytes());
}

}  // namespace cupola
