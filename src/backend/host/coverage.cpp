#include "backend/host/coverage.h"

#include "base/error.h"

namespace cupola::host {

Arguments coverage_flags(std::string_view stem, Toolchain& toolchain) {
  Arguments flags = {"--coverage", "-O0", "-fprofile-update=atomic",
                     concat("-fprofile-exclude-files=^/usr/;", file_name_of(toolchain.root()), "/")};
  if (toolchain.is_clang()) return flags;
  // With -O0, g++ would keep the host code, as lines that never run. The rest keep the scratch folder's name
  // and the time out of the checksums, so that the counts of several runs add up.
  flags.insert(flags.end(), {"-Og", "-fno-inline", "-dumpdir", "../", "-dumpbase", "module",
                             concat("-frandom-seed=", file_name_of(stem))});
  return flags;
}

std::string place_coverage(std::string_view assembly, const std::string& stem, const Toolchain& toolchain) {
  constexpr size_t kLargestNotes = size_t{1} << 30;
  write_file(stem + ".gcno", read_file(toolchain.root() + "/module.gcno", kLargestNotes));
  // In octal, so that no character of the path means anything to the assembler.
  std::string path;
  for (const unsigned char byte : stem + ".gcda") path += concat('\\', byte / 64, byte / 8 % 8, byte % 8);
  const std::string text = replace_all(assembly, toolchain.root() + "/module.gcda", path);
  return replace_all(text, toolchain.working_folder() + "/../module.gcda", path);
}

}  // namespace cupola::host
