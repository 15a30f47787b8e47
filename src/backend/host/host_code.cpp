// Translation for a program's host code, where a kernel is a stub and a device variable is a shadow. The
// runtime API finds the real ones, in the file's module, by the names of these.
#include "backend/compiler.h"
#include "backend/host/translate.h"
#include "backend/host/translator.h"
#include "base/text.h"

namespace cupola::host {
namespace {

class HostTranslator final : public Translator {
 public:
  using Translator::Translator;

 private:
  bool keeps_host_assembly() const override { return true; }
  std::string inline_ptx(size_t /*opening*/) override { return "__builtin_trap()"; }

  void kernel(size_t /*marker*/, const FunctionHead& head) override {
    if (tokens()[head.end] != "{") return;
    const Arguments arguments = own_arguments(head);
    // The body stays, since the walk goes on to edit it, but nothing reaches it.
    tokens().insert_after(head.end,
                          concat(" static char ", backend::kStubVariable, "; return ::cupola_host::launch<",
                                 arguments.types, ">(&", backend::kStubVariable, arguments.values, ");"));
  }

  void device_variables(size_t marker, const std::vector<Declarator>& variables) override {
    const size_t first_name = variables[0].name;
    if (find("extern", first_name)) {
      for (const Declarator& variable : variables) declared_extern_.insert(tokens()[variable.name]);
      return;
    }
    if (find("template", marker)) return;
    // Two files may each have a variable of one name.
    const bool is_external =
        variables[0].start != first_name || declared_extern_.contains(tokens()[first_name]);
    if (!is_external && !find("static", first_name) && !find("inline", first_name))
      add_specifier(marker, "static ");

    if (!find("__managed__", first_name)) return;
    for (const Declarator& variable : variables) {
      const std::string_view name = tokens()[variable.name];
      const std::string shadow = concat(backend::kManagedPrefix, name);
      tokens().replace(variable.name, shadow);
      tokens().insert_after(variables.back().end,
                            concat(" static auto& ", name, " = ::cupola_host::managed(", shadow, ");"));
    }
  }

  void launch(const Launch& launch, const std::string& configuration) override {
    tokens().insert_before(launch.callee,
                           concat("(void(::cupola_host::Configuration(", configuration, ")), "));
    tokens().insert_after(launch.end, ")");
  }

  std::set<std::string_view> declared_extern_;
};

}  // namespace

std::string translate_host_code(std::string_view preprocessed) { return HostTranslator(preprocessed).run(); }

}  // namespace cupola::host
