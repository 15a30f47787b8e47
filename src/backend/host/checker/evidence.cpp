#include "backend/host/checker/evidence.h"

#include <algorithm>

#include "backend/host/lanes.h"

namespace cupola::host::checker {

Evidence::Evidence(const backend::Launch& launch, CheckedModule& module) : launch_(launch), module_(module) {}

Site Evidence::site_of(const Calls& calls) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = sites_.find(calls); known != sites_.end()) return known->second;
  if (calls_.size() == kMostSites) return 0;
  calls_.push_back(calls);
  return sites_[calls] = static_cast<Site>(calls_.size() - 1);
}

bool Evidence::is_new(int topic, Site one, Site other) {
  const std::scoped_lock lock(mutex_);
  return seen_.emplace(topic, std::min(one, other), std::max(one, other)).second;
}

void Evidence::add(backend::Finding finding, std::vector<Witness> witnesses) {
  // Unrolled code can repeat one bug at very many pairs of sites. What stopped the kernel is always kept.
  constexpr size_t kMostItems = 2000;
  const std::scoped_lock lock(mutex_);
  const bool is_frequent = finding.is_warning || finding.kind == CUPOLA_FINDING_DATA_RACE ||
                           finding.kind == CUPOLA_FINDING_UNINITIALIZED_READ;
  const size_t room = finding.is_warning ? kMostItems / 2 : kMostItems;
  if (!is_frequent || items_.size() < room) items_.push_back({std::move(finding), std::move(witnesses)});
}

std::vector<backend::Finding> Evidence::findings() {
  std::vector<Calls> chains;
  for (const Item& item : items_) {
    for (const Witness& witness : item.witnesses) chains.push_back(calls_[checker::site_of(witness.stamp)]);
  }
  const std::vector<std::vector<Line>> all_lines = module_.lines_of(chains);
  const StampLayout layout(backend::volume(launch_.shape.grid));

  std::vector<backend::Finding> findings;
  auto lines = all_lines.begin();
  for (auto& [finding, witnesses] : items_) {
    bool is_users = true;
    for (const auto& [action, stamp] : witnesses) {
      const auto users = std::ranges::find(*lines, true, &Line::is_users);
      const Line line = users != lines->end() ? *users : lines->empty() ? Line{"?"} : lines->front();
      // The first line is in the function that reports it. Cupola's and NVIDIA's own functions shift and cast
      // in ways that are defined for them.
      const auto operation = lines->begin() + std::min<ptrdiff_t>(1, std::ssize(*lines));
      if (finding.is_warning)
        is_users =
            finding.kind == CUPOLA_FINDING_ARITHMETIC ? users <= operation && line.is_users : line.is_users;
      backend::Finding::Place place{
          .action = action, .file = line.file, .line = line.number, .source = line.text};
      if (!finding.is_warning) {
        place.thread = coordinates_of(thread_of(stamp), launch_.shape.block);
        place.block = coordinates_of(layout.block_of(stamp), launch_.shape.grid);
      }
      finding.places.push_back(std::move(place));
      ++lines;
    }
    finding.kernel = launch_.inspection->kernel;
    if (is_users) findings.push_back(std::move(finding));
  }

  // Blocks that run at once find their warnings in any order.
  std::ranges::stable_sort(findings, {}, [](const backend::Finding& finding) {
    using Order = std::tuple<std::string_view, size_t, std::string_view>;
    return finding.is_warning
               ? std::optional(Order(finding.places[0].file, finding.places[0].line, finding.summary))
               : std::nullopt;
  });
  std::set<std::string> identities;
  std::erase_if(findings, [&](const backend::Finding& finding) {
    return !identities.insert(finding.identity()).second;
  });
  return findings;
}

}  // namespace cupola::host::checker
