#include "backend/host/translate.h"

#include <set>

#include "backend/host/declarations.h"
#include "backend/host/tokens.h"
#include "base/text.h"

namespace cupola::host {
namespace {

constexpr std::string_view kInstantiate = "__cupola_instantiate";

// Inlining a kernel into its block loop makes it several times faster, and costs some 20 ms of compile time.
constexpr size_t kMostKernelsInlined = 32;

class Translator {
 public:
  explicit Translator(std::string_view text) : tokens_(text) {
    size_t kernels = 0;
    for (size_t i = 0; i < tokens_.size(); ++i)
      kernels += tokens_[i] == "__global__" || tokens_[i] == kInstantiate ? 1 : 0;
    inline_kernels_ = kernels <= kMostKernelsInlined;
  }

  std::string run() {
    for (size_t i = 0; i < tokens_.size(); ++i) visit(i);
    return tokens_.edited_text();
  }

 private:
  struct Scope {
    bool is_namespace = true;
    std::set<std::string_view> dynamic_shared_names;
  };

  void visit(size_t i) {
    const std::string_view token = tokens_[i];
    if (token == "{" || token == "}" || token == ";") return punctuate(i);
    if (token == "__global__") return kernel(i);
    if (token == "__shared__") return shared_variable(i);
    if (token == "__device__" || token == "__constant__" || token == "__managed__") return device_entity(i);
    if (token == "__launch_bounds__") return tokens_.erase(i, tokens_.after(i + 1));
    if (token == "asm" || token == "__asm__" || token == "__asm") return assembly(i);
    if (token == kInstantiate) return instantiation(i);
    if (token == "<" && tokens_[i - 1] != "operator" && tokens_.text(i, i + 3) == "<<<") nested_launch(i);
  }

  void punctuate(size_t i) {
    if (tokens_[i] == "{") {
      const bool is_linkage = tokens_[i - 2] == "extern" && tokens_[i - 1].starts_with('"');
      scopes_.push_back({.is_namespace = is_linkage || find("namespace", i)});
    } else if (tokens_[i] == "}" && scopes_.size() > 1) {
      scopes_.pop_back();
    }
    statement_ = i + 1;
  }

  // Where `word` is in this statement, before `end` and outside brackets.
  std::optional<size_t> find(std::string_view word, size_t end) const {
    for (size_t i = statement_; i < end; i = tokens_.after(i)) {
      if (tokens_[i] == word) return i;
    }
    return std::nullopt;
  }

  bool at_namespace_scope() const { return scopes_.back().is_namespace; }

  std::string enrollment(std::string_view entry) {
    return concat(" static const ::cupola_host::Enrollment cupola_entry_", serial_++, '{', entry, "};");
  }

  // `shape` is a function of the kernel's type.
  std::string kernel_entry(std::string_view shape, std::string_view name,
                           std::string_view instantiation = "") const {
    return concat("decltype(::cupola_host::kernel_like(&", shape, "))::entry<(&", name, "), ",
                  inline_kernels_ ? "true" : "false", ">(", instantiation, ')');
  }

  void kernel(size_t marker) {
    tokens_.replace(marker, inline_kernels_ ? "__attribute__((always_inline))" : "");
    const auto head = function_head(tokens_, marker + 1);
    if (!head || !at_namespace_scope()) return;
    const bool has_body = tokens_[head->end] == "{";

    if (const auto bounds = find("__launch_bounds__", head->end); bounds && has_body) {
      tokens_.insert_after(
          head->end,
          concat(" static char ", kLaunchBoundsVariable, "[::cupola_host::max_threads",
                 tokens_.text(*bounds + 1, tokens_.after(*bounds + 1)), "] __attribute__((used));"));
    }

    const auto keyword = find("template", marker);
    const bool is_instantiation = keyword && tokens_[*keyword + 1] != "<" && !find("extern", marker);
    const bool is_template = keyword && tokens_[*keyword + 1] == "<" && tokens_[*keyword + 2] != ">";
    if (is_template || !(has_body || is_instantiation)) return;

    // A declaration with the same parameters picks this overload. Those of a qualified name may not be in
    // scope.
    const std::string name = tokens_.text(head->name, head->params);
    const size_t last = tokens_.after(head->end) - 1;
    std::string shape = name;
    if (!head->qualified) {
      shape = concat("cupola_shape_", serial_);
      std::string params = tokens_.text(head->params, tokens_.after(head->params));
      tokens_.insert_after(last, concat(" void ", shape, params, ';'));
    }
    tokens_.insert_after(last, enrollment(kernel_entry(shape, name)));
  }

  // __cupola_instantiate("as written", expression)
  void instantiation(size_t marker) {
    const size_t end = tokens_.after(marker + 1);
    const std::string name = tokens_.text(marker + 4, end - 1);
    tokens_.erase(marker, end);
    tokens_.replace(marker, enrollment(kernel_entry(name, name, tokens_[marker + 2])));
  }

  void device_entity(size_t marker) {
    tokens_.erase(marker, marker + 1);
    if (!at_namespace_scope() || statement_ == enrolled_statement_) return;
    const std::vector<Declarator> variables = variable_declarators(tokens_, statement_);
    if (variables.empty() || find("__shared__", variables[0].name)) return;
    if (find("extern", variables[0].name) && !find("=", variables[0].end)) return;
    enrolled_statement_ = statement_;
    for (const Declarator& variable : variables) {
      tokens_.insert_after(variables.back().end, enrollment(concat("::cupola_host::variable_entry(&",
                                                                   tokens_[variable.name], ')')));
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

    // In C++, alignas must come before the specifiers.
    size_t place = marker + 1;
    while (tokens_[place] == "alignas") place = tokens_.after(place + 1);
    tokens_.insert_before(place, "static thread_local ");

    if (!is_extern) return;
    for (const Declarator& variable : variables) {
      const std::string_view name = tokens_[variable.name];
      const bool is_first = scopes_.back().dynamic_shared_names.insert(name).second;
      tokens_.replace(variable.name,
                      is_first ? concat("(&", name, ')') : concat("(&cupola_repeated_", serial_++, ')'));
      tokens_.insert_before(variable.end, " = ::cupola_host::DynamicShared{}");
    }
  }

  void assembly(size_t keyword) {
    size_t opening = keyword + 1;
    while (tokens_.is_word(opening)) ++opening;
    const bool is_compiler_fence = tokens_[opening + 1] == "\"\"" && !tokens_[opening + 2].starts_with('"');
    if (at_namespace_scope() || tokens_[opening] != "(" || is_compiler_fence) return;
    tokens_.erase(keyword, tokens_.after(opening));
    tokens_.replace(keyword, "::cupola_host::inline_ptx()");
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

std::string translate(std::string_view preprocessed) { return Translator(preprocessed).run(); }

}  // namespace cupola::host
