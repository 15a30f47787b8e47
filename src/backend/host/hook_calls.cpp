#include "backend/host/hook_calls.h"

#include "base/text.h"

namespace cupola::host {
namespace {

bool mentions(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

// On x86-64 or AArch64.
bool is_call(std::string_view line) { return line.starts_with("\tcall") || line.starts_with("\tbl\t"); }

// Whether lanes may part or join at this line. It may say yes in error.
bool ends_straight_code(std::string_view line) {
  if (line.starts_with("\t.") || trim(line).starts_with('#') || trim(line).starts_with("//")) return false;
  // The other labels that start so are for unwinding and for the debugger.
  if (line.starts_with(".L")) return line.starts_with(".LBB") || (line.size() > 2 && is_digit(line[2]));
  return !line.starts_with('\t') || is_call(line) || mentions(line, ".L") || line.starts_with("\tj") ||
         line.starts_with("\tbr") || line.starts_with("\tblr");
}

}  // namespace

std::string without_hooks_for_dimensions(std::string_view assembly) {
  std::string kept;
  bool is_dimension = false;  // the last instruction has made one's address the first argument
  for (const std::string_view line : split(assembly, '\n')) {
    if (!is_dimension || !is_call(line) || !mentions(line, "__tsan_read4")) kept.append(line).push_back('\n');
    if (line.starts_with("\t.loc")) continue;
    is_dimension = line.starts_with("\tleaq") && line.ends_with(", %rdi") &&
                   (mentions(line, "\tblockDim@") || mentions(line, "+blockDim@") ||
                    mentions(line, "\tgridDim@") || mentions(line, "+gridDim@")) &&
                   mentions(line, "@dtpoff");
  }
  return kept;
}

std::string without_steps_after_barriers(std::string_view assembly) {
  enum class Since { branch, barrier, loads } since = Since::branch;
  std::string kept;
  for (const std::string_view line : split(assembly, '\n')) {
    const auto calls = [&](std::string_view name) { return is_call(line) && mentions(line, name); };
    if (since != Since::branch && (calls("__tsan_read") || calls("__tsan_volatile_read"))) {
      since = Since::loads;
      continue;
    }
    if (since == Since::barrier && calls("__tsan_volatile_write")) {
      kept.append(line.substr(0, line.find('\t', 1))).append("\tcupola_note_store\n");
    } else {
      kept.append(line).push_back('\n');
    }
    if (calls("_ZN11cupola_host7barrierEb")) {
      since = Since::barrier;
    } else if (!calls("__tls_get_addr") && ends_straight_code(line)) {
      since = Since::branch;
    }
  }
  return kept;
}

}  // namespace cupola::host
