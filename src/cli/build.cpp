#include <filesystem>
#include <fstream>

#include "cli/options.h"

namespace cupola::cli {
namespace {

void save(const std::string& path, std::string_view bytes, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(path, input, ignored))
      throw Failure(CUPOLA_ERROR_INVALID_VALUE, "the output " + path + " would replace one of the sources");
  }
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file)
    throw Failure(CUPOLA_ERROR_SYSTEM,
                  "cannot write " + path + ": " + std::generic_category().message(errno));
}

// As Make and Ninja read a path.
std::string in_depfile(const std::string& path) {
  std::string text;
  for (const char c : path) text.append(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "").push_back(c);
  return text;
}

}  // namespace

Report build(const BuildRequest& request) {
  std::vector<std::string> targets = request.architectures;
  if (request.for_host) targets.emplace_back("host");
  if (targets.empty()) targets.push_back(default_architecture());
  const Options options(request.compile);
  const cupola_compile_options raw = options.get();
  const auto bundle = own(ask<cupola_binary>(cupola_bundle_compile_file, c_strings(targets).data(),
                                             targets.size(), request.path.c_str(), &raw),
                          cupola_binary_release);
  const auto info = ask<cupola_binary_info>(cupola_binary_get_info, bundle.get());

  std::vector<std::string> inputs = request.compile.links;
  inputs.insert(inputs.begin(), request.path);
  inputs.insert(inputs.end(), info.headers, info.headers + info.header_count);
  save(request.output, {static_cast<const char*>(info.image), info.image_size}, inputs);
  if (!request.depfile.empty()) {
    std::string rule = in_depfile(request.output) + ':';
    for (const std::string& input : inputs) rule += " \\\n  " + in_depfile(input);
    inputs.push_back(request.output);
    save(request.depfile, rule + '\n', inputs);
  }
  return describe_bundle(request.output, bundle.get());
}

}  // namespace cupola::cli
