#include "backend/host/program.h"

#include <algorithm>
#include <deque>
#include <map>

#include "backend/host/checker/checked_module.h"
#include "backend/host/crash_handler.h"
#include "backend/host/function.h"
#include "backend/host/limits.h"
#include "backend/host/translate.h"
#include "backend/linking.h"
#include "base/elf.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "params/cpp_names.h"
#include "params/probe.h"

namespace cupola::host {
namespace {

using cupola_host::Entry;

// A kernel with much inline PTX has a line for each statement.
std::string first_refusals(std::string_view refusal) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string_view> lines = split(refusal, '\n');
  const size_t more = lines.size() - std::min(lines.size(), kMostShown);
  lines.resize(lines.size() - more);
  return concat(join(lines, "\n"), more == 0 ? "" : concat("\nand ", count_of(more, "more place")));
}

class Program final : public backend::Program {
 public:
  Program(const backend::Binary& binary, size_t multiprocessors)
      : library_(SharedLibrary::from_image(binary.image)), multiprocessors_(multiprocessors) {
    std::map<backend::Address, std::string_view> names;
    std::map<std::string, size_t> sizes;
    const uintptr_t base = library_.load_address();
    for (const ElfSymbol& symbol : elf_symbols(binary.image)) {
      if (symbol.kind == ElfSymbol::Kind::object && symbol.size == 0) continue;  // it marks a section's end
      // A name with a dot is an optimizer's alias, unless it is the only one: g++ spells unnamed types so.
      std::string_view& name = names[base + symbol.value];
      if (name.empty() || symbol.name.find('.') == std::string_view::npos) name = symbol.name;
      sizes[std::string(symbol.name)] = symbol.size;
    }

    const auto* row = library_.find<const cupola_host::Listing*>("cupola_host_entries");
    if (row == nullptr) fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is not a host module");
    for (row = row->with_entry(); row != nullptr; row = row[1].with_entry()) {
      Entry entry = *row->entry;
      const bool is_in_template = entry.address == nullptr;
      if (is_in_template) entry.address = row->enclosing_function;
      const std::string name(names[backend::address_of(entry.address)]);
      const bool is_kernel = entry.run != nullptr;
      std::vector<backend::Symbol>& list = is_kernel ? kernels_ : variables_;
      const size_t size = sizes[is_kernel ? local_symbol(name, kLaunchBoundsVariable) : name];
      const auto [found, is_new] = entries_.try_emplace(name, entry, list.size(), size);
      if (is_new) list.push_back({name, std::string(names[backend::address_of(entry.probe)])});
      if (!is_kernel && found->second.entry.address != entry.address)
        list[found->second.index].refusal = backend::kInSeveralUnits;
      // An entry that names the kernel has it inlined, and so runs faster.
      if (!is_in_template) found->second.entry = entry;
      if (entry.instantiation != nullptr)
        list[found->second.index].instantiations.emplace_back(entry.instantiation);
    }
    if (!binary.sources.empty()) {
      size_t constant_bytes = 0;
      for (const auto& [name, known] : entries_) constant_bytes += known.entry.constant_bytes;
      checked_ = std::make_unique<checker::CheckedModule>(binary, library_, constant_bytes);
    }
    for (const backend::Symbol& refused : binary.kernels) {
      if (const auto found = entries_.find(refused.linkage_name);
          found != entries_.end() && found->second.entry.run != nullptr)
        kernels_[found->second.index].refusal = refused.refusal;
    }
  }

  const std::vector<backend::Symbol>& kernels() const override { return kernels_; }
  const std::vector<backend::Symbol>& variables() const override { return variables_; }

  const backend::Function& function(const std::string& linkage_name) override {
    const auto& [entry, index, launch_bound] = entries_.at(linkage_name);
    const auto demangled = demangle_function(linkage_name);
    const std::string name = demangled ? demangled->name : linkage_name;
    if (const std::string& refusal = kernels_[index].refusal; !refusal.empty())
      fail(CUPOLA_ERROR_UNSUPPORTED, "the kernel ", name, " needs a GPU:\n", first_refusals(refusal));

    auto params = params_from_probe(kernels_[index].probe);
    if (!params) fail(CUPOLA_ERROR_INTERNAL, "the host module does not describe ", linkage_name);
    lay_out(*params);

    backend::FunctionInfo info{.max_threads = launch_bound != 0
                                                  ? std::min<size_t>(launch_bound, kMaxThreadsPerBlock)
                                                  : kMaxThreadsPerBlock,
                               .max_dynamic_shared_bytes = kMaxSharedBytes};
    for (const Param& param : *params) info.params.push_back({param.offset, param.size});
    return functions_.emplace_back(name, entry, std::move(info), multiprocessors_, checked_.get());
  }

  std::optional<backend::Variable> variable(const std::string& linkage_name) override {
    const auto found = entries_.find(linkage_name);
    if (found == entries_.end() || found->second.entry.run != nullptr) return std::nullopt;
    return backend::Variable{backend::address_of(found->second.entry.address), found->second.size};
  }

  void* native() override { return nullptr; }

 private:
  struct Known {
    Entry entry;
    size_t index;  // in kernels_ or variables_
    size_t size;   // a variable's, or a kernel's launch bound
  };

  SharedLibrary library_;
  size_t multiprocessors_;
  std::map<std::string, Known> entries_;
  std::vector<backend::Symbol> kernels_;
  std::vector<backend::Symbol> variables_;
  std::unique_ptr<checker::CheckedModule> checked_;
  std::deque<Function> functions_;
};

}  // namespace

std::unique_ptr<backend::Program> load_program(const backend::Binary& binary, size_t multiprocessors) {
  handle_crashes();
  return std::make_unique<Program>(binary, multiprocessors);
}

}  // namespace cupola::host
