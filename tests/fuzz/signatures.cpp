// Lists of declared types, mangled names, probes, and finding a kernel by name.
#include <algorithm>
#include <set>

#include "params/cpp_names.h"
#include "params/probe.h"
#include "params/signature.h"
#include "property.h"
#include "runtime/name_index.h"

namespace cupola::fuzz {
namespace {

constexpr size_t kMostSymbols = 6;

// A launch trusts all of this when it writes the arguments.
void check_layout(const Signature& signature) {
  size_t end = 0;
  for (const Param& param : signature.params()) {
    require(param.offset >= end, "parameters do not overlap");
    end = param.offset + param.size;
    if (param.kind == CUPOLA_PARAM_SCALAR) {
      require(Type(param.type).size() == param.size, "a scalar has its type's size");
    }
    require(param.kind != CUPOLA_PARAM_POINTER || param.size == sizeof(void*), "a pointer has eight bytes");
  }
  require(end == signature.size() && end <= kMaxParamBytes, "the parameters fit the launch's buffer");
}

void check_declaration(std::string_view types) {
  const auto signature = attempt([&] { return Signature::parse(types); });
  if (!signature) return;
  check_layout(*signature);
  std::vector<std::string_view> texts;
  for (const Param& param : signature->params()) {
    require(param.offset % param.alignment == 0, "a declared parameter is aligned");
    texts.emplace_back(param.text);
  }
  const Signature again = Signature::parse(join(texts));
  require(again.text() == signature->text() && again.size() == signature->size(),
          "a signature's text declares it");
}

// The extents are those that the probe gives, as on the host, or else all of pointers.
void check_kernel(const backend::Symbol& symbol, std::string_view declared) {
  const auto function = demangle_function(symbol.linkage_name);
  std::vector<Param> params(function ? function->params.size() : 1, Param{.size = 8, .alignment = 8});
  if (auto probed = params_from_probe(symbol.probe)) params = std::move(*probed);
  lay_out(params);
  std::vector<ParamExtent> extents;
  for (const Param& param : params) extents.push_back({param.offset, param.size});

  const auto signature =
      attempt([&] { return Signature::of_kernel("k", {symbol.linkage_name, symbol.probe}, extents, true); });
  if (!signature) return;
  check_layout(*signature);
  require(signature->params().size() == extents.size(), "a kernel keeps its parameters");
  if (const auto typed = attempt([&] { return signature->declared_as(declared); })) {
    check_layout(*typed);
    require(typed->size() == signature->size(), "declaring types moves no parameter");
  }
}

void check_lookup(const std::vector<backend::Symbol>& symbols, std::string_view wanted) {
  const NameIndex index(symbols, "kernel");
  require(index.entries().size() == symbols.size(), "each kernel is listed");
  require(std::ranges::is_sorted(index.entries(), {}, &NameIndex::Entry::name), "kernels are sorted by name");
  for (const NameIndex::Entry& entry : index.entries()) {
    const auto by_symbol = attempt([&] { return index.find(entry.symbol->linkage_name); });
    require(by_symbol == &entry, "a kernel is found by its symbol");
    const auto by_name = attempt([&] { return index.find(entry.listed); });
    require(by_name == &entry, "a kernel is found by the name that it is listed under");
  }
  attempt([&] {
    if (index.find(wanted) == nullptr) index.refuse_unknown(wanted);
    return true;
  });
}

}  // namespace

// The first line is what a user would write. Each of the others is a symbol, and the probe of the one before.
void check(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  if (lines.empty()) return;
  check_declaration(lines[0]);

  std::vector<backend::Symbol> symbols;
  std::set<std::string_view> seen;
  for (size_t i = 1; i < std::min(lines.size(), 1 + kMostSymbols); ++i) {
    if (!is_identifier(lines[i]) || !seen.insert(lines[i]).second) continue;
    symbols.push_back({std::string(lines[i]), std::string(i + 1 < lines.size() ? lines[i + 1] : "")});
    check_kernel(symbols.back(), lines[0]);
  }
  check_lookup(symbols, lines[0]);
}

}  // namespace cupola::fuzz
