#include "backend/linking.h"

#include <map>

#include "base/error.h"
#include "params/cpp_names.h"

namespace cupola::backend {

void require_defined_once(std::span<const Definition> definitions) {
  std::map<std::string, const Unit*> owners;
  for (const auto& [linkage_name, unit] : definitions) {
    const auto [first, is_new] = owners.emplace(demangle(linkage_name).value_or(linkage_name), unit);
    if (first->second == unit) continue;
    fail(CUPOLA_ERROR_COMPILE, first->second->name, " and ", unit->name, " do not link: both define ",
         first->first);
  }
}

Binary linked_binary(std::span<const Unit> units, std::string image, std::string_view log) {
  Binary linked{.image = std::move(image)};
  for (const Unit& unit : units) {
    if (!unit.binary->log.empty()) linked.log += unit.binary->log + '\n';
    linked.sources.insert(linked.sources.end(), unit.binary->sources.begin(), unit.binary->sources.end());
  }
  linked.log = trim(concat(linked.log, log));
  return linked;
}

}  // namespace cupola::backend
