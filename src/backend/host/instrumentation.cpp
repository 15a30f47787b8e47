#include "backend/host/instrumentation.h"

#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "backend/host/limits.h"
#include "base/error.h"

namespace cupola::host {
namespace {

void add_for_llvm(Arguments& flags, std::initializer_list<const char*> options) {
  for (const char* option : options) flags.insert(flags.end(), {"-mllvm", option});
}

Arguments access_flags(bool is_clang) {
  if (is_clang) {
    Arguments flags = {"-fsanitize=thread"};
    add_for_llvm(flags, {"-tsan-distinguish-volatile", "-tsan-instrument-func-entry-exit=0",
                         "-disable-block-placement", "-jump-threading-threshold=0"});
    return flags;
  }
  // From -O2 on, g++ moves a short branch to the end of its function, whatever else it is told.
  return {"-fsanitize=thread",
          "--param=tsan-distinguish-volatile=1",
          "--param=tsan-instrument-func-entry-exit=0",
          "-Wno-tsan",
          "-O1",
          "-fexpensive-optimizations",
          "-finline-functions",
          "-finline-small-functions",
          "-fno-reorder-blocks",
          "-fno-thread-jumps",
          "-fno-tree-ch"};
}

}  // namespace

Arguments lockstep_flags(bool is_clang) {
  Arguments flags = access_flags(is_clang);
  flags.emplace_back("-fno-plt");
  if (is_clang) add_for_llvm(flags, {"-tsan-instrument-atomics=0", "-tsan-instrument-memintrinsics=0"});
  return flags;
}

Arguments checking_flags(bool is_clang, bool in_lockstep) {
  Arguments flags = access_flags(is_clang);
  flags.insert(flags.end(), {"-fsanitize=integer-divide-by-zero,shift-exponent,float-cast-overflow,alignment",
                             "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset",
                             // The checker follows the chain of frames, and asks for their lines.
                             "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-plt"});
  if (is_clang) {
    // From DWARF 4 on, Clang 14 drops all lines if the instrumentation has added a call of memcpy.
    flags.insert(flags.end(), {"-O1", "-gdwarf-3", "-gline-tables-only", "-fsanitize=array-bounds"});
    add_for_llvm(flags, {"-tsan-instrument-read-before-write", "-simplifycfg-hoist-common=false",
                         "-simplifycfg-sink-common=false", "-enable-tail-merge=false"});
  } else {
    // The last of these keep the optimizer from moving accesses out of their conditions, or splitting them.
    flags.insert(flags.end(), {"-gdwarf-4", "-g1", "-fsanitize=bounds,object-size", "-fno-tree-loop-im",
                               "-fno-tree-sra", "-fno-ssa-phiopt"});
    // It moves the calls for failed checks out of the way, so that a check that passes takes no jump.
    if (!in_lockstep) flags.emplace_back("-freorder-blocks");
  }
  return flags;
}

std::string compile_for_checking(Toolchain& toolchain, const Arguments& flags, const std::string& path) {
  if (!toolchain.is_clang()) return toolchain.run("module.s", {flags, {"-S", path}});
  Arguments uncounted = flags;
  std::erase_if(uncounted, [](const std::string& flag) {
    return flag == "--coverage" || flag.starts_with("-fprofile");
  });
  const Arguments to_bitcode = {"-c", "-emit-llvm", "-Qunused-arguments"};
  const std::string plain = toolchain.add_file(
      "plain.bc", toolchain.run("module.bc", {flags, to_bitcode, {"-Xclang", "-disable-llvm-passes", path}}));
  const std::string instrumented =
      toolchain.add_file("instrumented.bc", toolchain.run("module.bc", {flags, to_bitcode, {"-O0", plain}}));
  return toolchain.run("module.s",
                       {uncounted, {"-fno-sanitize=all", "-Qunused-arguments", "-S", instrumented}});
}

std::string with_gaps_around_shared_arrays(std::string_view assembly) {
  constexpr std::string_view kSection = "\t.section\t.tbss.";
  const std::string gap = concat("\t.zero ", kSharedArrayGap, "\n\t.balign 16\n");
  std::string text;
  for (size_t at = 0; (at = assembly.find(kSection)) != std::string_view::npos;) {
    const size_t next_line = assembly.find('\n', at) + 1;
    text.append(assembly.substr(0, next_line)).append(gap);
    assembly.remove_prefix(next_line);
  }
  return text.append(assembly);
}

std::vector<backend::Source> users_sources(std::string_view preprocessed, const Toolchain& toolchain) {
  constexpr size_t kLargestQuoted = size_t{16} << 20;
  std::vector<backend::Source> sources;
  std::set<std::string> seen;
  for (const std::string_view line : split(preprocessed, '\n')) {
    // A line marker is `# 12 "name" 1 3`, where the flag 3 is for a system header.
    if (!line.starts_with("# ") || line.ends_with(" 3") || line.ends_with(" 3 4")) continue;
    std::istringstream words{std::string(line.substr(2))};
    size_t number = 0;
    std::string name;
    if (!(words >> number >> std::quoted(name)) || !seen.insert(name).second) continue;
    const std::string path = (std::filesystem::path(toolchain.working_folder()) / name).lexically_normal();
    if (name.starts_with('<') || toolchain.is_supplied(path)) continue;
    backend::Source& source = sources.emplace_back(backend::Source{path, toolchain.clean(name)});
    quietly([&] { source.text = read_file(path, kLargestQuoted); });  // a #line directive may name no file
  }
  return sources;
}

}  // namespace cupola::host
