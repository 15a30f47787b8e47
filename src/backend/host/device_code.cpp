// Translation for a module: each kernel and variable gets an entry, and nothing leads to the host code.
#include <algorithm>

#include "backend/compiler.h"
#include "backend/host/ptx/asm_statement.h"
#include "backend/host/translate.h"
#include "backend/host/translator.h"
#include "base/text.h"

namespace cupola::host {
namespace {

constexpr std::string_view kInstantiate = "__cupola_instantiate";

// Inlining a kernel into its block loop makes it several times faster, and costs some 20 ms of compile time.
constexpr size_t kMostKernelsInlined = 32;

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

std::string entry_definition(std::string_view suffix, std::string_view value) {
  return concat(" static constexpr auto ", kEntryVariable, suffix, " __attribute__((used)) = ", value, ';');
}

class DeviceTranslator final : public Translator {
 public:
  DeviceTranslator(std::string_view text, const DeviceOptions& options)
      : Translator(text), lists_shared_arrays_(options.lists_shared_arrays) {
    size_t kernels = 0;
    bool uses_alloca = false;  // whose memory an inlined kernel would keep until the block ends
    for (size_t i = 0; i < tokens().size(); ++i) {
      kernels += tokens()[i] == "__global__" || tokens()[i] == kInstantiate ? 1 : 0;
      uses_alloca |= tokens()[i] == "__builtin_alloca";
    }
    inline_kernels_ = options.may_inline_kernels && kernels <= kMostKernelsInlined && !uses_alloca;
  }

  DeviceCode translate() {
    std::string text = run();
    return {std::move(text), std::move(variable_templates_), runs_ptx_};
  }

 private:
  bool keeps_host_assembly() const override { return false; }

  std::string inline_ptx(size_t opening) override {
    ptx::Replacement replacement = ptx::translate_asm(tokens(), opening, ptx_state_);
    runs_ptx_ |= replacement.runs;
    return std::move(replacement.code);
  }

  std::string next_entry(std::string_view value) { return entry_definition(concat('_', entries_++), value); }

  // `like` has the type of what `address` points to.
  std::string entry_of(std::string_view like, std::string_view address, std::string_view instantiation = "") {
    return next_entry(concat("decltype(::cupola_host::entity_like(", like, "))::entry<", address, ", ",
                             inline_kernels_ ? address : "nullptr", " >(", instantiation, ')'));
  }

  void kernel(size_t marker, const FunctionHead& head) override {
    const bool has_body = tokens()[head.end] == "{";
    // Nothing refers to a template's instance, since a launch only names it.
    tokens().replace(marker, concat("__attribute__((", has_body ? "used," : "",
                                    inline_kernels_ ? "always_inline" : "", "))"));
    if (has_body) honour_attributes(head);

    const auto keyword = find("template", marker);
    const bool is_instantiation = keyword && tokens()[*keyword + 1] != "<" && !find("extern", marker);
    if (is_template(marker)) {
      if (!has_body) return;
      tokens().insert_after(head.end, entry_definition("", concat("::cupola_host::template_entry<",
                                                                  own_arguments(head).types, ">()")));
    } else if (has_body || is_instantiation) {
      add_entry_after(head);
    }
  }

  void honour_attributes(const FunctionHead& head) {
    if (const auto bounds = find("__launch_bounds__", head.end)) {
      tokens().insert_after(
          head.end,
          concat(" static char ", kLaunchBoundsVariable, "[::cupola_host::max_threads",
                 tokens().text(*bounds + 1, tokens().after(*bounds + 1)), "] __attribute__((used));"));
    }
    if (find("__cluster_dims__", head.end)) tokens().insert_after(head.end, " ::cupola_host::clusters();");
  }

  void add_entry_after(const FunctionHead& head) {
    // A declaration with the same parameters picks this overload. Those of a qualified name may not be in
    // scope.
    const std::string name = tokens().text(head.name, head.params);
    const size_t last = tokens().after(head.end) - 1;
    std::string shape = name;
    if (!head.qualified) {
      shape = concat("cupola_shape_", entries_);
      tokens().insert_after(
          last, concat(" void ", shape, tokens().text(head.params, tokens().after(head.params)), ';'));
    }
    tokens().insert_after(last, entry_of('&' + shape, '&' + name));
  }

  void device_variables(size_t marker, const std::vector<Declarator>& variables) override {
    if (find("template", marker)) {
      // Or else the compiler may take one that no kernel writes for a constant.
      tokens().replace(marker, "__attribute__((used))");
      variable_templates_.emplace(tokens()[variables[0].name]);
      return;
    }
    if (find("extern", variables[0].name) && !find("=", variables[0].end)) return;
    const size_t semicolon = variables.back().end;
    const bool is_constant = find("__constant__", semicolon).has_value();
    for (const Declarator& variable : variables) {
      const std::string name = tokens().text(variable.start, variable.name + 1);
      tokens().insert_after(semicolon, next_entry(concat("::cupola_host::variable_entry(&", name, ", ",
                                                         is_constant ? "sizeof " + name : "0", ')')));
    }
  }

  // Its address differs by OS thread, so the description has a function that gives it.
  void static_shared_variables(size_t marker, const std::vector<Declarator>& variables) override {
    if (!lists_shared_arrays_ || find("template", marker)) return;
    for (const Declarator& variable : variables) {
      const std::string name = tokens().text(variable.start, variable.name + 1);
      const std::string locator = concat("cupola_locator_", entries_);
      tokens().insert_after(
          variables.back().end,
          concat(" struct ", locator, " { static const volatile void* locate() { return __builtin_addressof(",
                 name, "); } }; static constexpr auto ", kSharedArrayVariable, entries_++,
                 " __attribute__((used)) = ::cupola_host::shared_array<decltype(", name, ")>(\"", name,
                 "\", &", locator, "::locate);"));
    }
  }

  // The call is never made, but it instantiates a template.
  void launch(const Launch& launch, const std::string& configuration) override {
    tokens().insert_before(launch.callee,
                           concat("(::cupola_host::nested_launch(", configuration, "), false ? "));
    tokens().insert_after(launch.end, " : void())");
  }

  void other(size_t token) override {
    if (tokens()[token] == kInstantiate) instantiation(token);
    if (tokens()[token] == "main" && at_global_scope()) hide_main(token);
  }

  // __cupola_instantiate("as written", address)
  void instantiation(size_t marker) {
    const size_t end = tokens().after(marker + 1);
    const std::string address = tokens().text(marker + 4, end - 1);
    tokens().erase(marker, end);
    tokens().replace(marker, entry_of(address, address, tokens().text(marker + 2, marker + 3)));
  }

  // The compiler would keep `main`, and spend its time on all that it calls.
  void hide_main(size_t name) {
    if (tokens()[name + 1] != "(") return;
    const size_t body = tokens().after(name + 1);
    if (tokens()[body] != "{" || tokens()[name - 1] != "int") return;
    tokens().replace(name, "cupola_main");
    tokens().insert_before(tokens().closing(body), " return 0; ");
  }

  const bool lists_shared_arrays_;
  bool inline_kernels_ = true;
  size_t entries_ = 0;
  ptx::ModuleState ptx_state_;
  bool runs_ptx_ = false;
  std::set<std::string, std::less<>> variable_templates_;
};

}  // namespace

std::string instantiation_requests(std::span<const std::string> instantiations) {
  std::string text = "\n\n";
  for (const std::string& name : instantiations) {
    text += concat("#line 1 \"instantiation of ", name, "\"\n", kInstantiate, "(\"", name, "\", ",
                   backend::address_of_instantiation(name), ")\n");
  }
  return text;
}

std::string variable_request(size_t serial, std::string_view name) {
  return entry_definition(concat("_instance_", serial),
                          concat("::cupola_host::variable_entry(&", name, ", 0)")) +
         '\n';
}

bool uses_volatile(std::string_view preprocessed) {
  const std::string text = without_system_headers(preprocessed);
  const Tokens tokens(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if ((tokens[i] == "volatile" || tokens[i] == "__volatile__") && !is_asm(tokens[i - 1])) return true;
  }
  return false;
}

DeviceCode translate_device_code(std::string_view preprocessed, const DeviceOptions& options) {
  return DeviceTranslator(preprocessed, options).translate();
}

}  // namespace cupola::host
