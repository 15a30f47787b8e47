#include <cupola/program.h>

#include "capi/barrier.h"
#include "cudart/program.h"

using namespace cupola;
using namespace cupola::capi;

namespace {

std::vector<std::string> copied_texts(const char* const* first, size_t count, std::string_view what) {
  std::vector<std::string> texts;
  for (const char* text : require_array(first, count, what))
    texts.emplace_back(require_text(text, concat(what, '[', texts.size(), ']')));
  return texts;
}

cudart::FindingHandler handler_of(const cupola_program& program) {
  if (program.on_finding == nullptr) return nullptr;
  return [call = program.on_finding, user = program.user](const cupola_finding& finding) {
    call(&finding, user);
  };
}

}  // namespace

cupola_status cupola_program_run(const cupola_program* program, const cupola_compile_options* options,
                                 int32_t* exit_code) {
  return produce(exit_code, [&] {
    const cupola_program known = read_struct(program, "program");
    return cudart::run_program(
        {.paths = copied_texts(known.paths, known.path_count, "paths"),
         .host_flags = copied_texts(known.host_flags, known.host_flag_count, "host_flags"),
         .arguments = copied_texts(known.arguments, known.argument_count, "arguments"),
         .on_finding = handler_of(known)},
        read_options(options));
  });
}
