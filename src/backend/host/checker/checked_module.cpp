#include "backend/host/checker/checked_module.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "backend/host/toolchain.h"
#include "backend/host/translate.h"
#include "base/elf.h"
#include "base/error.h"
#include "base/subprocess.h"

namespace cupola::host::checker {

using backend::Address;

namespace {

// It comes with the assembler and the linker, so wherever there is a compiler.
std::string find_addr2line() {
  const ProgramResult answer = run_program({find_compiler(), "-print-prog-name=addr2line"}, "/", {});
  if (auto path = find_program(std::string(trim(answer.output)))) return *path;
  fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
       "the checker found a bug, and needs addr2line to say where: install binutils");
}

std::string text_of_line(std::string_view text, size_t number) {
  constexpr size_t kLongest = 200;
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number)
    text.remove_prefix(text.find('\n') + 1);
  const std::string_view line = trim(text.substr(0, text.find('\n')));
  if (number != 1) return "";
  if (line.size() <= kLongest) return std::string(line);
  return concat(line.substr(0, std::min(line.rfind(' ', kLongest), kLongest)), " ...");
}

}  // namespace

CheckedModule::CheckedModule(const backend::Binary& binary, const SharedLibrary& library,
                             size_t constant_bytes)
    : library_(library),
      image_(library.extent()),
      file_(binary.image),
      sources_(binary.sources),
      constant_bytes_(constant_bytes) {
  for (const ElfSymbol& symbol : elf_symbols(binary.image)) {
    if (symbol.kind != ElfSymbol::Kind::object || symbol.size == 0) continue;
    const Address address = library.load_address() + symbol.value;
    if (symbol.name.find(kSharedArrayVariable) != std::string_view::npos) {
      shared_arrays_.push_back(
          reinterpret_cast<const cupola_host::SharedArray*>(backend::pointer_to(address)));
    } else if (symbol.name.starts_with("__gcov") || symbol.name.starts_with("__llvm_gcov")) {
      counts_lines_ = true;
    } else {
      variables_.push_back({address, address + symbol.size, std::string(symbol.name)});
    }
  }
  std::ranges::sort(variables_, {}, &Variable::begin);
}

const CheckedModule::Variable* CheckedModule::variable_at(Address address) const {
  const auto next = std::ranges::upper_bound(variables_, address, {}, &Variable::begin);
  return next != variables_.begin() && address < std::prev(next)->end ? &*std::prev(next) : nullptr;
}

std::vector<std::vector<Line>> CheckedModule::lines_of(std::span<const Calls> chains) {
  const std::scoped_lock lock(mutex_);
  std::vector<Address> unknown;
  for (const Calls& calls : chains)
    std::ranges::copy_if(calls, std::back_inserter(unknown),
                         [&](Address call) { return !lines_.contains(call); });
  if (!unknown.empty()) look_up(unknown);

  std::vector<std::vector<Line>> result;
  for (const Calls& calls : chains) {
    std::vector<Line>& lines = result.emplace_back();
    for (const Address call : calls) std::ranges::copy(lines_[call], std::back_inserter(lines));
  }
  return result;
}

void CheckedModule::look_up(const std::vector<Address>& addresses) {
  const ScratchFolder scratch;
  write_file(scratch.path() + "/module.so", file_);
  std::vector<std::string> command = {find_addr2line(), "--inlines", "--addresses", "--exe=module.so"};
  // A return address is just past its call.
  for (const Address address : addresses) command.push_back(to_hex(address - 1 - library_.load_address()));
  const ProgramResult result = run_program(command, scratch.path(), {"LC_ALL=C"});
  if (result.failed)
    fail(CUPOLA_ERROR_SYSTEM,
         "the checker found a bug, and addr2line could not say where: ", trim(result.output));

  // Each address is printed, and then a line for each function that it is in.
  std::vector<Line>* lines = nullptr;
  auto next = addresses.begin();
  for (const std::string_view row : split(result.output, '\n')) {
    if (row.starts_with("0x") && next != addresses.end()) {
      (lines = &lines_[*next++])->clear();
    } else if (lines != nullptr) {
      lines->push_back(line_at(row));
    }
  }
}

// "/path/mine.cu:12", and perhaps " (discriminator 2)".
Line CheckedModule::line_at(std::string_view location) const {
  const size_t colon = std::min(location.rfind(':'), location.size() - 1);
  const std::string path = std::filesystem::path(location.substr(0, colon)).lexically_normal();
  Line line{file_name_of(path)};
  std::from_chars(location.data() + colon + 1, location.data() + location.size(), line.number);
  const auto source = std::ranges::find(sources_, path, &backend::Source::path);
  if (source == sources_.end() || line.number == 0) return line;
  return {source->name, line.number, text_of_line(source->text, line.number), true};
}

}  // namespace cupola::host::checker
