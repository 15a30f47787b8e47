#include "compile/compile.h"

#include <cupola/version.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/log.h"
#include "base/process.h"
#include "base/shared_library.h"
#include "compile/attempts.h"
#include "compile/branches.h"
#include "compile/cache_entry.h"
#include "compile/disk_cache.h"
#include "compile/inputs.h"
#include "compile/kept_sources.h"
#include "compile/memory_cache.h"
#include "compile/supplied_headers.h"

namespace cupola {
namespace {

using backend::Binary;
using backend::CompileRequest;

Digest cache_key(backend::Compiler& compiler, const CompileRequest& request, const Inputs& inputs) {
  FieldWriter fields;
  fields.add(concat(CUPOLA_VERSION_MAJOR, '.', CUPOLA_VERSION_MINOR, '.', CUPOLA_VERSION_PATCH, " c++",
                    request.standard, request.generated ? " generated" : "",
                    request.checked ? " checked" : "", request.is_unit ? " unit" : "",
                    request.in_lockstep ? " lockstep" : "", request.keeps_ptx ? " ptx" : "", " pass ",
                    static_cast<int>(request.pass)));
  fields.add(this_build());
  fields.add(compiler.identity());
  fields.add(supplied_headers_digest());
  fields.add(request.flags);
  fields.add(request.host_flags);
  fields.add(request.objects);
  fields.add(request.pre_includes);
  fields.add(request.instantiations);
  fields.add(request.include_paths);
  fields.add(inputs.fingerprint);
  fields.add(std::vector{request.source.name, request.kept.source, request.kept.headers});
  fields.add(request.source.text);
  for (const auto& [name, text] : request.headers) {
    fields.add(name);
    fields.add(text);
  }
  for (const auto& [name, binary] : request.units) fields.add(std::vector{name, encode_entry({}, *binary)});
  return digest_of(fields.bytes());
}

Binary run_compiler(backend::Compiler& compiler, CompileRequest request, const Inputs& inputs) {
  const auto start = std::chrono::steady_clock::now();
  if (inputs.uses_source_folder) {
    request.include_paths.insert(request.include_paths.begin(), real_path(folder_of(request.source.name)));
  }
  request.supplied_headers = supplied_headers();
  request.runtime_headers = runtime_header_files().files;
  // One of the headers in memory has the options' macros.
  request.has_other_headers = !inputs.fingerprint.empty() || !inputs.complete || request.headers.size() > 1;
  Binary binary = compiler.emulates_gpu() ? compile_runnable_branches(compiler, request, inputs)
                                          : compile_as_needed(compiler, request, inputs);
  log(CUPOLA_LOG_DEBUG, "compiled ", request.source.name, " in ",
      (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1), " ms");
  return binary;
}

// What a library holds is not part of the key.
bool links_a_library(const CompileRequest& request) {
  const auto names_library = [](const std::string& flag) { return flag.starts_with("-l") || flag[0] != '-'; };
  return request.pass == backend::Pass::program_link &&
         std::ranges::any_of(request.host_flags, names_library);
}

// A folder that cannot be used costs speed only.
template <class Action>
void with_disk_cache(const DiskCacheSettings& settings, const Action& action) {
  try {
    if (settings.why_off().empty()) action(DiskCache(settings));
  } catch (const Error& error) {
    log(CUPOLA_LOG_WARNING, "going without the kernel cache on disk: ", error.what());
  }
}

std::shared_ptr<const Binary> find_entry(const DiskCacheSettings& settings, const Digest& key) {
  auto& memory = per_process<MemoryCache>();
  if (auto binary = memory.find(key)) return binary;
  std::optional<Binary> stored;
  with_disk_cache(settings,
                  [&](const DiskCache& disk) { stored = decode_entry(key, disk.read(key).value_or("")); });
  if (!stored) return nullptr;
  auto binary = std::make_shared<const Binary>(std::move(*stored));
  memory.insert(key, binary);
  return binary;
}

void add_entry(const DiskCacheSettings& settings, const Digest& key,
               const std::shared_ptr<const Binary>& binary) {
  with_disk_cache(settings, [&](const DiskCache& disk) { disk.write(key, encode_entry(key, *binary)); });
  per_process<MemoryCache>().insert(key, binary);
}

Compiled find_or_compile(backend::Compiler& compiler, CompileRequest request, const Inputs& inputs,
                         std::span<const std::string> system_paths) {
  const auto settings = DiskCacheSettings::from_environment();
  if (compiler.emulates_gpu()) keep_sources(request, settings.why_off().empty() ? settings.folder : "");
  // The compiler also writes one of gcov's files, which the cache does not hold.
  if (!request.kept.coverage_stem.empty())
    return {std::make_shared<const Binary>(run_compiler(compiler, std::move(request), inputs))};
  if (!inputs.complete || links_a_library(request)) {
    log(CUPOLA_LOG_INFO, request.source.name,
        " is not cached: it needs a library, a header that a macro names, or one that cannot be read");
    return {std::make_shared<const Binary>(run_compiler(compiler, std::move(request), inputs))};
  }

  const Digest key = cache_key(compiler, request, inputs);
  if (auto binary = find_entry(settings, key)) return {std::move(binary), true};
  auto binary = std::make_shared<const Binary>(run_compiler(compiler, request, inputs));
  // A header that was saved during the compile leaves it unknown which text was compiled.
  if (find_inputs(request, system_paths).fingerprint == inputs.fingerprint) add_entry(settings, key, binary);
  return {std::move(binary)};
}

}  // namespace

Compiled compile(backend::Compiler& compiler, CompileRequest request) {
  const std::vector<std::string> system_paths =
      request.generated ? std::vector<std::string>() : compiler.system_include_paths();
  const Inputs inputs = find_inputs(request, system_paths);
  Compiled compiled = find_or_compile(compiler, std::move(request), inputs, system_paths);
  for (const auto& [path, text] : inputs.files) compiled.headers.insert(path);
  return compiled;
}

Digest key_of(backend::Compiler& compiler, const CompileRequest& request) {
  return cache_key(compiler, request, find_inputs(request, compiler.system_include_paths()));
}

std::optional<std::string> recall(const Digest& key) {
  const auto entry = find_entry(DiskCacheSettings::from_environment(), key);
  return entry != nullptr ? std::optional(entry->image) : std::nullopt;
}

void remember(const Digest& key, std::string bytes) {
  add_entry(DiskCacheSettings::from_environment(), key,
            std::make_shared<const Binary>(Binary{std::move(bytes)}));
}

cupola_cache_info describe_cache() {
  const auto settings = DiskCacheSettings::from_environment();
  cupola_cache_info info{.limit = settings.capacity};
  copy_text(info.path, settings.folder);
  copy_text(info.problem, settings.why_off());
  try {
    if (DiskCache::exists(settings)) {
      for (const DiskCache::File& entry : DiskCache(settings).entries()) {
        ++info.entry_count;
        info.size += entry.size;
      }
    }
  } catch (const Error& error) {
    copy_text(info.problem, error.what());
  }
  return info;
}

void clear_cache() {
  if (const auto settings = DiskCacheSettings::from_environment(); DiskCache::exists(settings)) {
    DiskCache(settings).clear();
    remove_kept_sources(settings.folder);
  }
  per_process<MemoryCache>().clear();
}

}  // namespace cupola
