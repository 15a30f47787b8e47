#include "cudart/program_image.h"

#include <elf.h>
#include <unistd.h>

#include <cstring>

#include "base/bytes.h"
#include "base/elf.h"
#include "cudart/api.h"

namespace cupola::cudart {
namespace {

// The linked program has this where the address of calls() belongs, which differs from run to run.
constexpr std::string_view kTableMark = "cupola: the runtime API's table";

}  // namespace

std::string forwarding_source() {
  std::string text =
      concat("struct Call { char name[", offsetof(Call, function), "]; void (*function)(); };\n",
             "static volatile union { char mark[", kTableMark.size() + 1,
             "]; const Call* calls; } table = {\"", kTableMark, "\"};\nextern \"C\" {\n");
  size_t index = 0;
  for (const Call& call : calls()) {
    text += concat("void (*find_", call.name, "())() { return table.calls[", index++, "].function; }\n",
                   "void ", call.name, "() __attribute__((ifunc(\"find_", call.name, "\")));\n");
  }
  return text + "}\n";
}

ProgramImage::ProgramImage(BuiltProgram built)
    : built_(std::move(built)), library_(SharedLibrary::from_image(prepared_image())) {
  library_.keep_loaded();
  // Several files may each have a static symbol of one name. The linker lists those in the files' order.
  std::multimap<std::string_view, size_t> definitions;
  for (size_t file = 0; file < built_.files.size(); ++file) {
    for (const ElfSymbol& symbol : elf_symbols(built_.files[file].object->image))
      definitions.emplace(symbol.name, file);
  }
  for (const ElfSymbol& symbol : elf_symbols(built_.linked->image)) {
    const auto first = definitions.lower_bound(symbol.name);
    if (first == definitions.end() || first->first != symbol.name) continue;
    const bool is_alias = symbol.name.find('.') != std::string_view::npos;  // which an optimizer made
    if (built_.files[first->second].module != nullptr && !is_alias)
      symbols_.emplace(library_.load_address() + symbol.value,
                       Symbol{std::string(symbol.name), first->second});
    definitions.erase(first);
  }
}

// The loader would run the static constructors with its lock held, and one that waits for a kernel would then
// wait for ever. So they are hidden from it, and `run` calls them.
std::string ProgramImage::prepared_image() {
  std::string image = built_.linked->image;
  const auto value_at = [&](int64_t tag) { return elf_dynamic_value_offset(image, tag); };
  if (const auto table = value_at(DT_INIT_ARRAY), size = value_at(DT_INIT_ARRAYSZ); table && size) {
    initializers_ = read_at<uint64_t>(image, *table, "dynamic section");
    initializer_count_ = read_at<uint64_t>(image, *size, "dynamic section") / sizeof(void*);
    std::memset(&image[*size], 0, sizeof(uint64_t));
  }
  const size_t mark = image.rfind(kTableMark);
  if (mark == std::string::npos)
    fail(CUPOLA_ERROR_INVALID_BINARY, "the program was linked without the runtime API");
  const backend::Address table = backend::address_of(calls().data());
  std::memcpy(&image[mark], &table, sizeof table);
  return image;
}

const ProgramImage::Symbol* ProgramImage::symbol_at(const void* address) const {
  const auto found = symbols_.find(backend::address_of(address));
  return found != symbols_.end() ? &found->second : nullptr;
}

int ProgramImage::run(int argc, char** argv) const {
  using Initializer = void (*)(int, char**, char**);
  const auto* first =
      reinterpret_cast<const Initializer*>(backend::pointer_to(library_.load_address() + initializers_));
  for (const Initializer initialize : std::span(first, initializer_count_)) initialize(argc, argv, environ);
  return library_.find<int (*)(int, char**, char**)>("main")(argc, argv, environ);
}

}  // namespace cupola::cudart
