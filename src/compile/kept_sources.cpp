#include "compile/kept_sources.h"

#include <algorithm>
#include <filesystem>

#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "compile/cache_entry.h"

namespace cupola {
namespace {

std::string sources_folder(const std::string& cache_folder) { return cache_folder + "/sources"; }

// Builds that would count different lines get different names.
std::string name_of_build(const backend::CompileRequest& request) {
  FieldWriter fields;
  for (const auto* texts : {&request.flags, &request.instantiations, &request.include_paths})
    fields.add(*texts);
  fields.add(concat(request.standard, request.checked ? " checked " : " ", request.is_unit ? "unit " : "",
                    request.in_lockstep ? "lockstep " : "", request.source.name));
  fields.add(request.source.text);
  for (const auto& [name, text] : request.headers) fields.add(std::vector{name, text});
  const std::string file = file_name_of(request.source.name);
  return concat(file.substr(0, file.find('.')), '-', to_hex(digest_of(fields.bytes())[0]).substr(2));
}

}  // namespace

void keep_sources(backend::CompileRequest& request, const std::string& cache_folder) {
  if (request.generated || request.pass > backend::Pass::program_device_code) return;
  const std::optional<std::string> coverage = environment("CUPOLA_COVERAGE");
  if (!coverage && std::ranges::count(request.flags, "--device-debug") == 0) return;

  const bool is_on_disk = is_file(request.source.name);
  if (is_on_disk) request.kept.source = real_path(request.source.name);
  if (!coverage && cache_folder.empty()) return;
  const std::string stem =
      concat(coverage ? absolute_path(*coverage) : sources_folder(cache_folder), '/', name_of_build(request));
  if (coverage) request.kept.coverage_stem = stem;
  request.kept.headers = stem;
  create_folders(folder_of(stem));
  for (const auto& [name, text] : request.headers) write_file(concat(stem, '/', name), text);
  if (is_on_disk) return;
  request.kept.source = concat(stem, '/', file_name_of(request.source.name));
  write_file(request.kept.source, request.source.text);
}

void remove_kept_sources(const std::string& cache_folder) {
  std::filesystem::remove_all(sources_folder(cache_folder));
}

}  // namespace cupola
