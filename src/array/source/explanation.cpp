#include "array/source/explanation.h"

#include "array/source/generate.h"
#include "base/text.h"

namespace cupola::array {
namespace {

std::string extents_of(const FusedKernel& kernel, const std::vector<ValueId>& loops) {
  Dims extents;
  for (const ValueId loop : loops) extents.push_back(kernel[loop].extent);
  return to_string(extents);
}

std::string summary(const Expression& expression, const PlannedStep& step, const GeneratedKernel& launch) {
  const auto& [kernel, schedule] = launch.parts[0];
  std::vector<std::string> results;
  for (const size_t term : step.terms)
    results.push_back(concat(expression.node(term).type.name(), ' ', to_string(expression.node(term).shape)));
  std::vector<std::string> facts = {concat(join(results, " and "), " by ", name_of(schedule.method))};
  if (step.kernels.size() > 1)
    facts.push_back(concat(launch.parts.size(), " of its ", step.kernels.size(), " parts"));
  if (launch.parts.size() > 1) return join(facts);

  facts.push_back("loops " + extents_of(kernel, kernel.outer));
  if (!kernel.inner.empty()) facts.push_back("inner loops " + extents_of(kernel, kernel.inner));
  if (schedule.method == Method::library) return join(facts);

  if (kernel.passes() > 1) facts.push_back(concat(kernel.passes(), " passes"));
  if (schedule.resident) facts.emplace_back("rows kept in registers");
  if (!schedule.own_loops.empty()) facts.emplace_back("short reductions unrolled");
  if (schedule.grid[1] > 1) facts.push_back(concat("split ", schedule.grid[1], " ways"));
  facts.push_back(concat(cupola::count_of(schedule.grid[0], "block"), " of ", schedule.block[0], " x ",
                         schedule.block[1], " threads"));
  facts.push_back(concat(cupola::count_of(schedule.thread_tile.items, "item"), " of ",
                         cupola::count_of(schedule.thread_tile.lanes, "lane")));
  facts.push_back(concat(schedule.wide_index ? 64 : 32, "-bit indices"));
  return join(facts);
}

}  // namespace

void Explanation::add(const Expression& expression, const std::vector<PlannedStep>& plan) {
  for (const PlannedStep& step : plan) {
    if (step.kernels.empty()) {
      const backend::NodeRoutine& routine = expression.node(step.terms[0]).as<ops::Call>().routine;
      summaries_ +=
          concat(++launches_, ": ", backend::name_of(backend::to_routine(routine)), " by library\n");
    }
    for (const GeneratedKernel& launch : generate(expression, step)) {
      summaries_ += concat(++launches_, ": ", summary(expression, step, launch), '\n');
      if (launch.text.empty()) continue;
      const auto [first, is_new] = first_with_text_.try_emplace(launch.text, launches_);
      sources_ += concat("\n// Kernel ", launches_,
                         is_new ? '\n' + launch.text : concat(" is kernel ", first->second, '\n'));
    }
  }
}

std::string Explanation::text() const {
  return concat(cupola::count_of(launches_, "kernel"), '\n', summaries_, sources_);
}

}  // namespace cupola::array
