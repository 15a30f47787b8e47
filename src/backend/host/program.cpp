#include "backend/host/program.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>

#include "backend/host/crash_handler.h"
#include "backend/host/function.h"
#include "backend/host/limits.h"
#include "backend/host/translate.h"
#include "base/elf.h"
#include "base/error.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "params/cpp_names.h"
#include "params/probe.h"

namespace cupola::host {
namespace {

using cupola_host::Entry;

// The loader gives one handle for one path, and descriptor numbers come round again. So each load spells its
// path differently, with a serial number in binary as "/" and "./".
std::string unique_path_to(const FileDescriptor& file) {
  static constinit std::atomic<uint64_t> loads = 0;
  std::array<char, 32> self{};  // not "self" itself, which a debugger would read as its own
  const bool named = readlink("/proc/self", self.data(), self.size() - 1) > 0;
  std::string path = concat("/proc/", named ? self.data() : "self", "/fd/");
  for (uint64_t serial = ++loads; serial != 0; serial /= 2) path += serial % 2 != 0 ? "./" : "/";
  return concat(path, file.get());
}

SharedLibrary load_copy(const std::string& image) {
  const FileDescriptor file(memfd_create("cupola-module", MFD_CLOEXEC), "cannot create a file in memory");
  file.write_all(image);
  try {
    return SharedLibrary(unique_path_to(file));
  } catch (const Error& error) {
    fail(CUPOLA_ERROR_SYSTEM, "cannot load the compiled module: ", error.what());
  }
}

// The symbol of a static variable inside a function.
std::string local_symbol(std::string_view function, std::string_view variable) {
  const std::string scope =
      function.starts_with("_Z") ? std::string(function.substr(2)) : concat(function.size(), function);
  return concat("_ZZ", scope, 'E', variable.size(), variable);
}

class Program final : public backend::Program {
 public:
  Program(const std::string& image, size_t multiprocessors)
      : library_(load_copy(image)), multiprocessors_(multiprocessors) {
    std::map<backend::Address, std::string_view> names;
    std::map<std::string, size_t> sizes;
    const uintptr_t base = library_.load_address();
    for (const ElfSymbol& symbol : elf_symbols(image)) {
      // A name with a dot is an optimizer's alias, unless it is the only one: g++ spells unnamed types so.
      std::string_view& name = names[base + symbol.value];
      if (name.empty() || symbol.name.find('.') == std::string_view::npos) name = symbol.name;
      sizes[std::string(symbol.name)] = symbol.size;
    }

    const auto* const* first = library_.find<const Entry* const*>("cupola_host_entries");
    if (first == nullptr) fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is not a host module");
    for (const Entry* entry = *first; entry != nullptr; entry = entry->next) {
      const std::string name(names[backend::address_of(entry->address)]);
      const bool is_kernel = entry->run != nullptr;
      std::vector<backend::Symbol>& list = is_kernel ? kernels_ : variables_;
      const size_t size = sizes[is_kernel ? local_symbol(name, kLaunchBoundsVariable) : name];
      const auto [found, is_new] = entries_.try_emplace(name, entry, list.size(), size);
      if (is_new) list.push_back({name, std::string(names[backend::address_of(entry->probe)])});
      if (entry->instantiation != nullptr)
        list[found->second.index].instantiations.emplace_back(entry->instantiation);
    }
  }

  const std::vector<backend::Symbol>& kernels() const override { return kernels_; }
  const std::vector<backend::Symbol>& variables() const override { return variables_; }

  const backend::Function& function(const std::string& linkage_name) override {
    const auto& [entry, index, launch_bound] = entries_.at(linkage_name);
    auto params = params_from_probe(kernels_[index].probe);
    if (!params) fail(CUPOLA_ERROR_INTERNAL, "the host module does not describe ", linkage_name);
    lay_out(*params);

    backend::FunctionInfo info{.max_threads = launch_bound != 0
                                                  ? std::min<size_t>(launch_bound, kMaxThreadsPerBlock)
                                                  : kMaxThreadsPerBlock,
                               .max_dynamic_shared_bytes = kMaxSharedBytes};
    for (const Param& param : *params) info.params.push_back({param.offset, param.size});
    const auto demangled = demangle_function(linkage_name);
    return functions_.emplace_back(demangled ? demangled->name : linkage_name, *entry, std::move(info),
                                   multiprocessors_);
  }

  std::optional<backend::Variable> variable(const std::string& linkage_name) override {
    const auto found = entries_.find(linkage_name);
    if (found == entries_.end() || found->second.entry->run != nullptr) return std::nullopt;
    return backend::Variable{backend::address_of(found->second.entry->address), found->second.size};
  }

  void* native() override { return nullptr; }

 private:
  struct Known {
    const Entry* entry;
    size_t index;  // in kernels_ or variables_
    size_t size;   // a variable's, or a kernel's launch bound
  };

  SharedLibrary library_;
  size_t multiprocessors_;
  std::map<std::string, Known> entries_;
  std::vector<backend::Symbol> kernels_;
  std::vector<backend::Symbol> variables_;
  std::deque<Function> functions_;
};

}  // namespace

std::unique_ptr<backend::Program> load_program(const std::string& image, size_t multiprocessors) {
  handle_crashes();
  return std::make_unique<Program>(image, multiprocessors);
}

}  // namespace cupola::host
