#include "backend/host/translate.h"

#include <algorithm>
#include <map>
#include <set>

#include "backend/host/declarations.h"
#include "backend/host/tokens.h"
#include "base/text.h"

namespace cupola::host {
namespace {

constexpr std::string_view kInstantiate = "__cupola_instantiate";

// Inlining a kernel into its block loop makes it several times faster, and costs some 20 ms of compile time.
constexpr size_t kMostKernelsInlined = 32;

bool is_asm(std::string_view token) { return token == "asm" || token == "__asm__" || token == "__asm"; }

// A line marker, `# 12 "name" 1 3`, has the flag 3 before lines that come from a system header.
std::string without_system_headers(std::string_view preprocessed) {
  std::string kept;
  bool is_system = false;
  while (!preprocessed.empty()) {
    const std::string_view line = preprocessed.substr(0, preprocessed.find('\n'));
    preprocessed.remove_prefix(std::min(line.size() + 1, preprocessed.size()));
    if (line.starts_with("# ")) {
      is_system = line.ends_with(" 3") || line.ends_with(" 3 4");
    } else if (!is_system) {
      kept.append(line).push_back('\n');
    }
  }
  return kept;
}

class Translator {
 public:
  Translator(std::string_view text, bool may_inline_kernels) : tokens_(text) {
    size_t kernels = 0;
    bool uses_alloca = false;  // whose memory an inlined kernel would keep until the block ends
    for (size_t i = 0; i < tokens_.size(); ++i) {
      kernels += tokens_[i] == "__global__" || tokens_[i] == kInstantiate ? 1 : 0;
      uses_alloca |= tokens_[i] == "__builtin_alloca";
    }
    inline_kernels_ = may_inline_kernels && kernels <= kMostKernelsInlined && !uses_alloca;
  }

  std::string run() {
    for (size_t i = 0; i < tokens_.size(); ++i) visit(i);
    // A GPU's unrolling is no use here, and Clang would read the count with its macros unexpanded.
    return replace_all(tokens_.edited_text(), "\n#pragma unroll", "\n#pragma cupola_unroll");
  }

 private:
  struct Scope {
    bool is_namespace = true;
    size_t id = 0;  // the same each time that a namespace is opened
  };
  using ScopedName = std::pair<size_t, std::string_view>;

  void visit(size_t i) {
    const std::string_view token = tokens_[i];
    if (token == "{" || token == "}" || token == ";") return punctuate(i);
    if (token == "__global__") return kernel(i);
    if (token == "__shared__") return shared_variable(i);
    if (token == "__device__" || token == "__constant__" || token == "__managed__") return device_entity(i);
    if (token == "__launch_bounds__") return tokens_.erase(i, tokens_.after(i + 1));
    if (token == "__noinline__") return no_inlining(i);
    if (is_asm(token)) return assembly(i);
    if (token == kInstantiate) return instantiation(i);
    if (token == "<" && tokens_[i - 1] != "operator" && tokens_.text(i, i + 3) == "<<<") nested_launch(i);
  }

  void punctuate(size_t i) {
    if (tokens_[i] == "{") {
      scopes_.push_back(scope_opened_at(i));
    } else if (tokens_[i] == "}" && scopes_.size() > 1) {
      scopes_.pop_back();
    }
    statement_ = i + 1;
  }

  Scope scope_opened_at(size_t brace) {
    if (tokens_[brace - 2] == "extern" && tokens_[brace - 1].starts_with('"')) return scopes_.back();
    const auto keyword = find("namespace", brace);
    if (!keyword) return {.is_namespace = false, .id = ++last_scope_id_};
    size_t id = scopes_.back().id;
    for (size_t i = *keyword + 1; i < brace; i = tokens_.after(i)) {
      if (tokens_.is_word(i)) id = namespace_id({id, tokens_[i]});
    }
    return {.id = id != scopes_.back().id ? id : namespace_id({id, ""})};
  }

  size_t namespace_id(const ScopedName& name) {
    return namespace_ids_.try_emplace(name, ++last_scope_id_).first->second;
  }

  // Where `word` is in this statement, before `end` and outside brackets.
  std::optional<size_t> find(std::string_view word, size_t end) const {
    return tokens_.find(word, statement_, end);
  }

  bool at_namespace_scope() const { return scopes_.back().is_namespace; }

  std::string enrollment(std::string_view entry) {
    return concat(" static const ::cupola_host::Enrollment cupola_entry_", serial_++, '{', entry, "};");
  }

  // `shape` is a function of the kernel's type.
  std::string kernel_entry(std::string_view shape, std::string_view name,
                           std::string_view instantiation = "") const {
    return concat("decltype(::cupola_host::kernel_like(&", shape, "))::entry<&", name, ", ",
                  inline_kernels_ ? concat('&', name) : "nullptr", " >(", instantiation, ')');
  }

  void kernel(size_t marker) {
    tokens_.replace(marker, inline_kernels_ ? "__attribute__((always_inline))" : "");
    const auto head = function_head(tokens_, marker + 1);
    if (!head || !at_namespace_scope()) return;
    const bool has_body = tokens_[head->end] == "{";
    bound_threads(*head);

    const auto keyword = find("template", marker);
    const bool is_instantiation = keyword && tokens_[*keyword + 1] != "<" && !find("extern", marker);
    const bool is_template = keyword && tokens_[*keyword + 1] == "<" && tokens_[*keyword + 2] != ">";
    if (!is_template && (has_body || is_instantiation)) enroll_kernel(*head);
  }

  void bound_threads(const FunctionHead& head) {
    const auto bounds = find("__launch_bounds__", head.end);
    if (!bounds || tokens_[head.end] != "{") return;
    tokens_.insert_after(
        head.end, concat(" static char ", kLaunchBoundsVariable, "[::cupola_host::max_threads",
                         tokens_.text(*bounds + 1, tokens_.after(*bounds + 1)), "] __attribute__((used));"));
  }

  void enroll_kernel(const FunctionHead& head) {
    // A declaration with the same parameters picks this overload. Those of a qualified name may not be in
    // scope.
    const std::string name = tokens_.text(head.name, head.params);
    const size_t last = tokens_.after(head.end) - 1;
    std::string shape = name;
    if (!head.qualified) {
      shape = concat("cupola_shape_", serial_);
      tokens_.insert_after(
          last, concat(" void ", shape, tokens_.text(head.params, tokens_.after(head.params)), ';'));
    }
    tokens_.insert_after(last, enrollment(kernel_entry(shape, name)));
  }

  // __cupola_instantiate("as written", expression)
  void instantiation(size_t marker) {
    const size_t end = tokens_.after(marker + 1);
    const std::string name = tokens_.text(marker + 4, end - 1);
    tokens_.erase(marker, end);
    tokens_.replace(marker, enrollment(kernel_entry(name, name, tokens_.text(marker + 2, marker + 3))));
  }

  void device_entity(size_t marker) {
    tokens_.erase(marker, marker + 1);
    if (!at_namespace_scope() || statement_ == enrolled_statement_) return;
    const std::vector<Declarator> variables = variable_declarators(tokens_, statement_);
    if (variables.empty() || find("__shared__", variables[0].name)) return;
    if (find("extern", variables[0].name) && !find("=", variables[0].end)) return;
    enrolled_statement_ = statement_;
    const size_t semicolon = variables.back().end;
    const bool is_constant = find("__constant__", semicolon).has_value();
    for (const Declarator& variable : variables) {
      const std::string name = tokens_.text(variable.start, variable.name + 1);
      tokens_.insert_after(semicolon, enrollment(concat("::cupola_host::variable_entry(&", name, ')')));
      if (!is_constant) continue;
      tokens_.insert_after(semicolon, concat(" static const ::cupola_host::ConstantRegion cupola_region_",
                                             serial_++, "({&", name, ", sizeof ", name, "});"));
    }
  }

  // An OS thread runs one block at a time, so its thread-local storage is that block's shared memory.
  void shared_variable(size_t marker) {
    const std::vector<Declarator> variables = variable_declarators(tokens_, statement_);
    const size_t specifiers_end = variables.empty() ? marker : variables[0].name;
    const auto is_extern = find("extern", specifiers_end);
    for (const auto specifier : {std::optional(marker), is_extern, find("static", specifiers_end)}) {
      if (specifier) tokens_.erase(*specifier, *specifier + 1);
    }
    if (is_extern && tokens_[*is_extern + 1].starts_with('"')) tokens_.erase(*is_extern + 1, *is_extern + 2);

    // CUDA's keyword and alignas may each stand where C++ allows no specifier.
    tokens_.insert_before(tokens_[marker - 1] == "*" ? statement_ : marker, "static thread_local ");
    std::string alignment;
    if (const auto keyword = find("alignas", specifiers_end)) {
      alignment = concat(' ', tokens_.text(*keyword, tokens_.after(*keyword + 1)));
      tokens_.erase(*keyword, tokens_.after(*keyword + 1));
    }
    for (const Declarator& variable : variables) {
      is_extern ? bind_to_dynamic_shared(variable) : tokens_.insert_after(variable.name, alignment);
    }
  }

  // A declaration may be repeated, but the definition that it becomes may not.
  void bind_to_dynamic_shared(const Declarator& variable) {
    const std::string_view name = tokens_[variable.name];
    const bool is_first = dynamic_shared_names_.emplace(scopes_.back().id, name).second;
    tokens_.replace(variable.name,
                    is_first ? concat("(&", name, ')') : concat("(&cupola_repeated_", serial_++, ')'));
    tokens_.insert_before(variable.end, " = ::cupola_host::DynamicShared{}");
  }

  // No macro can do this, since the same word is legal inside an attribute.
  void no_inlining(size_t marker) {
    const std::string_view before = tokens_[marker - 1];
    const bool is_in_attribute = before == "(" || before == "," || tokens_[marker - 3] == "gnu";
    if (!is_in_attribute) tokens_.replace(marker, "__attribute__((noinline))");
  }

  void assembly(size_t keyword) {
    size_t opening = keyword + 1;
    while (tokens_.is_word(opening)) ++opening;
    if (at_namespace_scope() || tokens_[opening] != "(") return;
    // An empty statement only holds the optimizer back, and can stay unless it names a GPU's registers.
    const bool is_empty = tokens_[opening + 1] == "\"\"" && !tokens_[opening + 2].starts_with('"');
    if (is_empty && !names_ptx_register(opening)) return;
    tokens_.erase(keyword, tokens_.after(opening));
    tokens_.replace(keyword,
                    is_empty ? R"(__asm__ volatile("" ::: "memory"))" : "::cupola_host::inline_ptx()");
  }

  bool names_ptx_register(size_t opening) const {
    for (size_t i = opening + 1; i < tokens_.closing(opening); i = tokens_.after(i)) {
      if (tokens_[i].starts_with('"') && tokens_[i].find_first_of("hlfd") != std::string_view::npos)
        return true;
    }
    return false;
  }

  void nested_launch(size_t opening) {
    size_t end = opening;
    while (end < tokens_.size() && tokens_[end] != ";") end = tokens_.after(end);
    tokens_.erase(opening, end);
    tokens_.replace(opening,
                    "; static_assert(false, \"a <<<...>>> launch cannot run on the host: the source holds "
                    "device code only\")");
  }

  Tokens tokens_;
  bool inline_kernels_ = true;
  std::vector<Scope> scopes_{1};
  size_t statement_ = 0;  // its first token
  size_t enrolled_statement_ = SIZE_MAX;
  size_t last_scope_id_ = 0;
  std::map<ScopedName, size_t> namespace_ids_;
  std::set<ScopedName> dynamic_shared_names_;
  size_t serial_ = 0;
};

}  // namespace

std::string instantiation_requests(std::span<const std::string> instantiations) {
  std::string text = "\n\n";
  for (const std::string& name : instantiations) {
    text +=
        concat("#line 1 \"instantiation of ", name, "\"\n", kInstantiate, "(\"", name, "\", ", name, ")\n");
  }
  return text;
}

bool uses_volatile(std::string_view preprocessed) {
  const std::string text = without_system_headers(preprocessed);
  const Tokens tokens(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if ((tokens[i] == "volatile" || tokens[i] == "__volatile__") && !is_asm(tokens[i - 1])) return true;
  }
  return false;
}

std::string translate(std::string_view preprocessed, bool may_inline_kernels) {
  return Translator(preprocessed, may_inline_kernels).run();
}

}  // namespace cupola::host
