// The findings of one launch, as they are made: with places in the code, and not yet with lines.
#pragma once

#include <set>

#include "backend/host/checker/checked_module.h"
#include "backend/host/checker/stamp.h"
#include "backend/inspection.h"

namespace cupola::host::checker {

class Evidence : Immovable {
 public:
  // What a thread did where. Its time does not matter.
  struct Witness {
    std::string action;
    Stamp stamp;
  };

  Evidence(const backend::Launch& launch, CheckedModule& module);

  Site site_of(const Calls& calls);

  // True the first time for this topic and pair of sites, so that a finding that each thread repeats is
  // worded once.
  bool is_new(int topic, Site one, Site other = 0);
  void add(backend::Finding finding, std::vector<Witness> witnesses);

  // One for each pair of lines: the errors in the order found, and then the warnings by their lines.
  std::vector<backend::Finding> findings();

 private:
  struct Item {
    backend::Finding finding;
    std::vector<Witness> witnesses;
  };

  const backend::Launch& launch_;
  CheckedModule& module_;
  std::mutex mutex_;
  std::map<Calls, Site> sites_;
  std::vector<Calls> calls_{1};  // site 0 stands for all that there is no room for
  std::set<std::tuple<int, Site, Site>> seen_;
  std::vector<Item> items_;
};

}  // namespace cupola::host::checker
