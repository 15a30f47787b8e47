#include "runtime/name_index.h"

#include <algorithm>

#include "base/error.h"
#include "params/cpp_names.h"
#include "params/type_text.h"

namespace cupola {
namespace {

std::string with_params(const FunctionName& function) {
  std::vector<std::string> texts;
  for (const std::string& param : function.params) texts.push_back(param_from_demangled(param).text);
  return concat(function.name, '(', join(texts), ')');
}

NameIndex::Entry make_entry(const backend::Symbol& symbol) {
  if (const auto function = demangle_function(symbol.linkage_name))
    return {function->name, with_params(*function), &symbol};
  const std::string name =
      demangle(symbol.linkage_name)
          .value_or(symbol.instantiations.empty() ? symbol.linkage_name : symbol.instantiations[0]);
  return {name, name, &symbol};
}

std::string list_names(const std::vector<std::string_view>& names) {
  constexpr size_t kMostListed = 32;
  if (names.size() <= kMostListed) return join(names);
  return concat(join(std::span(names).first(kMostListed)), ", and ", names.size() - kMostListed, " more");
}

// The entries that `name` fits, in the first tier that has any.
template <class Tiers>
std::span<const size_t> matches_of(const Tiers& tiers, std::string_view name) {
  const std::string key = without_spaces(name);
  for (const auto& tier : tiers) {
    if (const auto found = tier.find(key); found != tier.end()) return found->second;
  }
  return {};
}

}  // namespace

NameIndex::NameIndex(std::span<const backend::Symbol> symbols, std::string_view noun) : noun_(noun) {
  for (const backend::Symbol& symbol : symbols) entries_.push_back(make_entry(symbol));
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::tie(entry.name, entry.listed); });

  for (size_t i = 0; i < entries_.size(); ++i) {
    const auto add = [&](size_t tier, std::string_view spelling) {
      std::vector<size_t>& matches = tiers_.at(tier)[without_spaces(spelling)];
      if (matches.empty() || matches.back() != i) matches.push_back(i);
    };
    const Entry& entry = entries_[i];
    add(0, entry.listed);
    for (const std::string& instantiation : entry.symbol->instantiations) {
      add(0, instantiation);
      if (instantiation.starts_with('&')) add(0, std::string_view(instantiation).substr(1));
    }
    add(1, entry.name);
    add(2, without_scope(entry.name));
    add(2, without_template_arguments(entry.name));
    add(2, without_scope(without_template_arguments(entry.name)));
  }
  // Two can read the same, as when one is in an anonymous namespace. Only their symbols then tell them apart.
  for (size_t i = 0; i < entries_.size(); ++i)
    tiers_[0][without_spaces(entries_[i].symbol->linkage_name)] = {i};

  for (size_t i = 0; i < entries_.size(); ++i) {
    const auto picks_it = [&](std::string_view name) {
      return std::ranges::equal(matches_of(tiers_, name), std::array{i});
    };
    Entry& entry = entries_[i];
    if (picks_it(entry.name)) {
      entry.listed = entry.name;
    } else if (!picks_it(entry.listed)) {
      entry.listed = entry.symbol->linkage_name;
    }
  }
}

const NameIndex::Entry* NameIndex::find(std::string_view name) const {
  const std::span<const size_t> matches = matches_of(tiers_, name);
  if (matches.size() <= 1) return matches.empty() ? nullptr : &entries_[matches[0]];
  std::vector<std::string_view> names;
  for (const size_t index : matches) names.emplace_back(entries_[index].listed);
  fail(CUPOLA_ERROR_NOT_FOUND, "module has more than one ", noun_, ' ', quote(name),
       "; name one of: ", list_names(names));
}

void NameIndex::refuse_unknown(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries_) names.emplace_back(entry.listed);
  const bool may_be_template =
      noun_ == "kernel" && (names.empty() || name.find('<') != std::string_view::npos);
  fail(CUPOLA_ERROR_NOT_FOUND, "module has no ", noun_, ' ', quote(name), "; it has",
       names.empty() ? " none" : ": ", list_names(names),
       may_be_template ? " (name a template with its arguments, or list it in the options' instantiations)"
                       : "");
}

}  // namespace cupola
