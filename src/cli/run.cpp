#include "cli/options.h"

namespace cupola::cli {

int run(const RunRequest& request) {
  const std::vector<const char*> paths = c_strings(request.paths);
  const std::vector<const char*> host_flags = c_strings(request.host_flags);
  const std::vector<const char*> arguments = c_strings(request.arguments);
  const cupola_program program{.struct_size = sizeof program,
                               .paths = paths.data(),
                               .path_count = paths.size(),
                               .host_flags = host_flags.data(),
                               .host_flag_count = host_flags.size(),
                               .arguments = arguments.data(),
                               .argument_count = arguments.size()};
  const Options options(request.compile);
  const cupola_compile_options compile_options = options.get();
  return ask<int32_t>(cupola_program_run, &program, &compile_options);
}

}  // namespace cupola::cli
