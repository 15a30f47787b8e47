#include "compile/conditionals.h"

#include <algorithm>

#include "base/text.h"
#include "compile/source_text.h"

namespace cupola {
namespace {

using Macros = ArchConditionals::Macros;

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto start = text.begin();
       (start = std::find_if(start, text.end(), is_word_character)) != text.end();) {
    start = words.emplace_back(start, std::find_if_not(start, text.end(), is_word_character)).end();
  }
  return words;
}

bool mentions(std::string_view text, const Macros& macros) {
  return std::ranges::any_of(words_of(text), [&](std::string_view word) { return macros.contains(word); });
}

bool depends_on(const ArchConditionals::Conditional& conditional, const Macros& macros) {
  return std::ranges::any_of(conditional.branches,
                             [&](const auto& branch) { return mentions(branch.condition, macros); });
}

// As `#ifndef __CUDA_ARCH__` and `#if __CUDA_ARCH__ < 700` are.
bool is_for_lesser_targets(std::string_view condition) {
  return condition.find("ifndef") != std::string_view::npos ||
         condition.find_first_of("!<") != std::string_view::npos;
}

}  // namespace

ArchConditionals::ArchConditionals(std::string name, std::string& text)
    : name_(std::move(name)), text_(text), code_(without_comments_and_strings(text)), line_starts_{0, 0} {
  for (size_t at = 0; at < code_.size(); ++at) {
    if (code_[at] == '\n' || at + 1 == code_.size()) line_starts_.push_back(at + 1);
  }
  std::vector<Conditional> open;
  for (size_t line = 1; line + 1 < line_starts_.size(); ++line) {
    const size_t first = line;
    while (lines(line, line + 1).ends_with("\\\n")) ++line;
    if (trim(lines(first, line + 1)).starts_with('#')) read_directive(first, line, open);
  }
}

void ArchConditionals::read_directive(size_t line, size_t last_line, std::vector<Conditional>& open) {
  const std::string_view directive = lines(line, last_line + 1);
  const std::vector<std::string_view> words = words_of(directive);
  if (words.empty()) return;
  if (words[0] == "define" && words.size() > 1) {
    definitions_.push_back(directive);
    for (Conditional& around : open) around.branches.back().defines.emplace(words[1]);
  } else if (words[0].starts_with("if")) {
    open.push_back({{{line, last_line, 0, std::string(directive)}}});
  } else if (words[0].starts_with("el") && !open.empty()) {
    open.back().branches.back().end = line;
    open.back().branches.push_back({line, last_line, 0, std::string(words[0] == "else" ? "" : directive)});
  } else if (words[0] == "endif" && !open.empty()) {
    open.back().branches.back().end = line;
    conditionals_.push_back(std::move(open.back()));
    open.pop_back();
  }
}

std::string_view ArchConditionals::lines(size_t first, size_t end) const {
  const auto start_of = [&](size_t line) { return line_starts_[std::min(line, line_starts_.size() - 1)]; };
  return std::string_view(code_).substr(start_of(first), start_of(end) - start_of(first));
}

std::vector<std::string_view> ArchConditionals::words_on(size_t line) const {
  return words_of(lines(line, line + 1));
}

bool ArchConditionals::has_left(size_t line) const {
  const auto holds_it = [&](const Branch& branch) {
    return branch.is_left && branch.line < line && line < branch.end;
  };
  return std::ranges::any_of(
      conditionals_, [&](const Conditional& each) { return std::ranges::any_of(each.branches, holds_it); });
}

void ArchConditionals::add_dependent_macros(Macros& macros) const {
  for (const std::string_view definition : definitions_) {
    if (mentions(definition, macros)) macros.emplace(words_of(definition)[1]);
  }
  for (const Conditional& conditional : conditionals_) {
    if (!depends_on(conditional, macros)) continue;
    for (const Branch& branch : conditional.branches)
      macros.insert(branch.defines.begin(), branch.defines.end());
  }
}

size_t ArchConditionals::leave_branch_around(size_t line, const Macros& macros) {
  for (Conditional& conditional : conditionals_) {
    const auto holds_it = [&](const Branch& branch) { return branch.line < line && line < branch.end; };
    const auto branch = std::ranges::find_if(conditional.branches, holds_it);
    if (branch == conditional.branches.end() || !depends_on(conditional, macros)) continue;
    if (const size_t left = leave(conditional, static_cast<size_t>(branch - conditional.branches.begin())))
      return left;
  }
  return 0;
}

size_t ArchConditionals::leave_branch_that_defines(std::string_view macro, const Macros& macros) {
  for (Conditional& conditional : conditionals_) {
    const auto is_a_gpus = [&](const Branch& branch) {
      return branch.defines.contains(macro) && !branch.is_left && !is_for_lesser_targets(branch.condition);
    };
    const auto branch = std::ranges::find_if(conditional.branches, is_a_gpus);
    if (branch == conditional.branches.end() || !depends_on(conditional, macros)) continue;
    if (const size_t left = leave(conditional, static_cast<size_t>(branch - conditional.branches.begin())))
      return left;
  }
  return 0;
}

// With no #else, the way on is whatever follows. If nothing does, the kernel would run and do nothing.
bool ArchConditionals::can_be_left_out(const Branch& branch) const {
  if (lines(branch.line, branch.end).find("__global__") != std::string_view::npos) return false;
  if (!trim(lines(branch.end + 1, SIZE_MAX)).starts_with('}')) return true;
  // A plain `#ifdef __CUDA_ARCH__` was written with a CPU in mind, and may hold all of a device function.
  if (branch.condition.find_first_of("<>=") != std::string::npos) return false;
  const std::string_view before = trim(lines(1, branch.line));
  const std::string_view head = before.substr(before.find_last_of(";}") + 1);
  return !before.ends_with('{') || head.find("__global__") == std::string_view::npos;
}

size_t ArchConditionals::leave(Conditional& conditional, size_t index) {
  std::vector<Branch>& branches = conditional.branches;
  Branch& branch = branches[index];
  if (index + 1 < branches.size() || (index == 0 && can_be_left_out(branch))) {
    rewrite(branch, index == 0 ? "#if 0" : "#elif 0");
  } else if (index > 0 && !branches[index - 1].is_left) {
    rewrite(branches[index - 1], index == 1 ? "#if 1" : "#elif 1");
  } else {
    return 0;
  }
  branch.is_left = true;
  return branch.line;
}

// Every line keeps its number and its place in the text. A comment after the directive stays.
void ArchConditionals::rewrite(const Branch& branch, std::string_view directive) {
  const std::string_view old = trim(lines(branch.line, branch.last_line + 1));
  std::string replacement(directive);
  for (ptrdiff_t breaks = std::ranges::count(old, '\n'); breaks > 0; --breaks) replacement += "\\\n";
  replacement.resize(old.size(), ' ');  // "#if A" is as long as "#if 0"
  text_.replace(static_cast<size_t>(old.data() - code_.data()), old.size(), replacement);
}

}  // namespace cupola
