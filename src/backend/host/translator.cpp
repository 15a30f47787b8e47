#include "backend/host/translator.h"

#include "base/text.h"

namespace cupola::host {

std::string Translator::run() {
  for (size_t i = 0; i < tokens_.size(); ++i) visit(i);
  // A GPU's unrolling is no use here, and Clang would read the count with its macros unexpanded.
  return replace_all(tokens_.edited_text(), "\n#pragma unroll", "\n#pragma cupola_unroll");
}

void Translator::visit(size_t i) {
  const std::string_view token = tokens_[i];
  if (token == "{" || token == "}" || token == ";") return punctuate(i);
  if (token == "<") return chevrons(i);
  if (token == "__global__") return global_function(i);
  if (token == "__shared__") return shared_variable(i);
  if (token == "__device__" || token == "__constant__" || token == "__managed__") return device_entity(i);
  if (token == "__host__") return tokens_.erase(i, i + 1);
  if (token == "__launch_bounds__" || token == "__cluster_dims__")
    return tokens_.erase(i, tokens_.after(i + 1));
  if (token == "__noinline__") return no_inlining(i);
  is_asm(token) ? assembly(i) : other(i);
}

void Translator::punctuate(size_t i) {
  if (tokens_[i] == "{") {
    scopes_.push_back(scope_opened_at(i));
  } else if (tokens_[i] == "}" && scopes_.size() > 1) {
    scopes_.pop_back();
  }
  statement_ = i + 1;
}

Translator::Scope Translator::scope_opened_at(size_t brace) {
  if (tokens_[brace - 2] == "extern" && tokens_[brace - 1].starts_with('"')) return scopes_.back();
  const auto keyword = find("namespace", brace);
  if (!keyword) return {.is_namespace = false, .id = ++last_scope_id_};
  size_t id = scopes_.back().id;
  for (size_t i = *keyword + 1; i < brace; i = tokens_.after(i)) {
    if (tokens_.is_word(i)) id = namespace_id({id, tokens_[i]});
  }
  return {.id = id != scopes_.back().id ? id : namespace_id({id, ""})};
}

size_t Translator::namespace_id(const ScopedName& name) {
  return namespace_ids_.try_emplace(name, ++last_scope_id_).first->second;
}

bool Translator::is_template(size_t marker) const {
  const auto keyword = find("template", marker);
  return keyword && tokens_[*keyword + 1] == "<" && tokens_[*keyword + 2] != ">";
}

void Translator::add_specifier(size_t marker, const std::string& specifier) {
  tokens_.insert_before(tokens_[marker - 1] == "*" ? statement_ : marker, specifier);
}

Translator::Arguments Translator::own_arguments(const FunctionHead& head) {
  std::vector<std::string> types;
  std::string values;
  for (const Parameter& parameter : parameters(tokens_, head.params)) {
    const std::string name =
        parameter.has_name ? std::string(tokens_[parameter.name]) : concat("cupola_unnamed_", types.size());
    if (!parameter.has_name) tokens_.insert_before(parameter.name, concat(' ', name, ' '));
    const std::string_view dots = parameter.is_pack ? "..." : "";
    types.push_back(concat("decltype(", name, ')', dots));
    values += concat(", ", name, dots);
  }
  return {join(types), values};
}

void Translator::global_function(size_t marker) {
  tokens_.erase(marker, marker + 1);
  const auto head = function_head(tokens_, marker + 1);
  if (!head || !at_namespace_scope()) return;
  device_function_end_ = tokens_.after(head->end);
  kernel(marker, *head);
}

void Translator::device_entity(size_t marker) {
  tokens_.erase(marker, marker + 1);
  if (statement_ == variables_statement_) return;
  const size_t first = find("template", marker) ? marker : statement_;
  const std::vector<Declarator> variables =
      at_namespace_scope() ? variable_declarators(tokens_, first) : std::vector<Declarator>();
  if (!variables.empty()) {
    variables_statement_ = statement_;
    if (!find("__shared__", variables[0].name)) device_variables(marker, variables);
  } else if (keeps_host_assembly() && marker >= device_function_end_) {
    const auto head = function_head(tokens_, marker + 1);
    if (head && !find("__host__", head->params)) device_function_end_ = tokens_.after(head->end);
  }
}

void Translator::chevrons(size_t first) {
  const auto found = launch_at(tokens_, first);
  if (!found) return;
  const std::string configuration = tokens_.text(first + 3, found->configuration_end);
  tokens_.erase(first, found->configuration_end + 3);
  launch(*found, configuration);
}

// An OS thread runs one block at a time, so its thread-local storage is that block's shared memory.
void Translator::shared_variable(size_t marker) {
  const std::vector<Declarator> variables = variable_declarators(tokens_, statement_);
  const size_t specifiers_end = variables.empty() ? marker : variables[0].name;
  const auto is_extern = find("extern", specifiers_end);
  for (const auto specifier : {std::optional(marker), is_extern, find("static", specifiers_end)}) {
    if (specifier) tokens_.erase(*specifier, *specifier + 1);
  }
  if (is_extern && tokens_[*is_extern + 1].starts_with('"')) tokens_.erase(*is_extern + 1, *is_extern + 2);

  add_specifier(marker, "static thread_local ");
  // alignas may stand where C++ allows none, too.
  std::string alignment;
  if (const auto keyword = find("alignas", specifiers_end)) {
    alignment = concat(' ', tokens_.text(*keyword, tokens_.after(*keyword + 1)));
    tokens_.erase(*keyword, tokens_.after(*keyword + 1));
  }
  for (const Declarator& variable : variables) {
    is_extern ? bind_to_dynamic_shared(variable) : tokens_.insert_after(variable.name, alignment);
  }
  if (!is_extern) static_shared_variables(marker, variables);
}

// A declaration may be repeated, but the definition that it becomes may not.
void Translator::bind_to_dynamic_shared(const Declarator& variable) {
  const std::string_view name = tokens_[variable.name];
  const bool is_first = dynamic_shared_names_.emplace(scopes_.back().id, name).second;
  tokens_.replace(variable.name,
                  is_first ? concat("(&", name, ')') : concat("(&cupola_repeated_", serial_++, ')'));
  tokens_.insert_before(variable.end, " = ::cupola_host::DynamicShared{}");
}

// No macro can do this, since the same word is legal inside an attribute.
void Translator::no_inlining(size_t marker) {
  const std::string_view before = tokens_[marker - 1];
  const bool is_in_attribute = before == "(" || before == "," || tokens_[marker - 3] == "gnu";
  if (!is_in_attribute) tokens_.replace(marker, "__attribute__((noinline))");
}

void Translator::assembly(size_t keyword) {
  size_t opening = keyword + 1;
  while (tokens_.is_word(opening)) ++opening;
  if (at_namespace_scope() || tokens_[opening] != "(") return;
  const bool is_refusal_mark = tokens_[opening + 1].starts_with("\".ident");
  if (is_refusal_mark || (keeps_host_assembly() && keyword >= device_function_end_)) return;
  // An empty statement only holds the optimizer back, and can stay unless it names a GPU's registers.
  const bool is_empty = tokens_[opening + 1] == "\"\"" && !tokens_[opening + 2].starts_with('"');
  if (is_empty && !names_ptx_register(opening)) return;
  std::string code = is_empty ? R"(__asm__ volatile("" ::: "memory"))" : inline_ptx(opening);
  tokens_.erase(keyword, tokens_.after(opening));
  tokens_.replace(keyword, std::move(code));
}

bool Translator::names_ptx_register(size_t opening) const {
  for (size_t i = opening + 1; i < tokens_.closing(opening); i = tokens_.after(i)) {
    if (tokens_[i].starts_with('"') && tokens_[i].find_first_of("hlfd") != std::string_view::npos)
      return true;
  }
  return false;
}

}  // namespace cupola::host
