#include "compile/compile.h"

#include <cupola/version.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "base/log.h"
#include "base/process.h"
#include "compile/cache_entry.h"
#include "compile/disk_cache.h"
#include "compile/inputs.h"
#include "compile/memory_cache.h"
#include "compile/supplied_headers.h"

namespace cupola {
namespace {

using backend::Binary;
using backend::CompileRequest;

Digest cache_key(backend::Compiler& compiler, const CompileRequest& request, const Inputs& inputs) {
  FieldWriter fields;
  fields.add(concat(CUPOLA_VERSION_MAJOR, '.', CUPOLA_VERSION_MINOR, '.', CUPOLA_VERSION_PATCH, " c++",
                    request.standard, request.generated ? " generated" : ""));
  fields.add(compiler.identity());
  fields.add(supplied_headers_digest());
  fields.add(request.flags);
  fields.add(request.pre_includes);
  fields.add(request.instantiations);
  fields.add(request.include_paths);
  fields.add(inputs.fingerprint);
  fields.add(request.source.name);
  fields.add(request.source.text);
  for (const auto& [name, text] : request.headers) {
    fields.add(name);
    fields.add(text);
  }
  return digest_of(fields.bytes());
}

// A user's own header of the same name wins.
void supply_headers(CompileRequest& request, const Inputs& inputs) {
  for (const EmbeddedFile& header : supplied_headers()) {
    const auto has_it = [&](const std::string& folder) {
      return inputs.files.contains(concat(folder, '/', header.name));
    };
    const auto is_it = [&](const backend::SourceFile& other) { return other.name == header.name; };
    if (std::ranges::none_of(request.include_paths, has_it) && std::ranges::none_of(request.headers, is_it)) {
      request.supplied_headers.push_back(header);
    }
  }
}

// NVRTC reads only plain UTF-8, so it gets decoded copies of the headers, in a copy of their folders.
Binary compile_decoded(backend::Compiler& compiler, CompileRequest request, const Inputs& inputs) {
  const ScratchFolder scratch;
  for (const auto& [path, text] : inputs.files) write_file(scratch.path() + path, text);
  std::vector<std::string> paths;
  for (const std::string& path : request.include_paths) {
    create_folders(scratch.path() + path);
    paths.insert(paths.end(), {scratch.path() + path, path});
  }
  request.include_paths = std::move(paths);
  for (std::string& name : request.pre_includes) {
    if (name.starts_with('/'))
      name = concat(scratch.path(), real_path(folder_of(name)), '/', file_name_of(name));
  }
  // NVRTC looks beside the source's name first, where the originals are.
  request.source.name = scratch.path() + absolute_path(request.source.name);

  try {
    Binary binary = compiler.compile(request);
    binary.log = replace_all(binary.log, scratch.path(), "");
    return binary;
  } catch (const Error& error) {
    fail(error.status(), replace_all(error.what(), scratch.path(), ""));
  }
}

Binary run_compiler(backend::Compiler& compiler, CompileRequest request, const Inputs& inputs) {
  const auto start = std::chrono::steady_clock::now();
  if (inputs.uses_source_folder) {
    request.include_paths.insert(request.include_paths.begin(), real_path(folder_of(request.source.name)));
  }
  supply_headers(request, inputs);
  Binary binary =
      inputs.need_decoding ? compile_decoded(compiler, request, inputs) : compiler.compile(request);
  log(CUPOLA_LOG_DEBUG, "compiled ", request.source.name, " in ",
      (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1), " ms");
  return binary;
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

}  // namespace

Compiled compile(backend::Compiler& compiler, CompileRequest request) {
  const std::vector<std::string> system_paths = compiler.system_include_paths();
  const Inputs inputs = find_inputs(request, system_paths);
  if (!inputs.complete) {
    log(CUPOLA_LOG_INFO, request.source.name,
        " is not cached: it includes a header that a macro names, or one that cannot be read");
    return {std::make_shared<const Binary>(run_compiler(compiler, std::move(request), inputs))};
  }

  const Digest key = cache_key(compiler, request, inputs);
  const auto settings = DiskCacheSettings::from_environment();
  auto& memory = per_process<MemoryCache>();
  if (auto binary = memory.find(key)) return {std::move(binary), true};

  std::optional<Binary> stored;
  with_disk_cache(settings,
                  [&](const DiskCache& disk) { stored = decode_entry(key, disk.read(key).value_or("")); });
  const bool from_disk = stored.has_value();
  auto binary = std::make_shared<const Binary>(from_disk ? std::move(*stored)
                                                         : run_compiler(compiler, request, inputs));

  if (!from_disk) {
    // A header that was saved during the compile leaves it unknown which text was compiled.
    if (find_inputs(request, system_paths).fingerprint != inputs.fingerprint) return {std::move(binary)};
    with_disk_cache(settings, [&](const DiskCache& disk) { disk.write(key, encode_entry(key, *binary)); });
  }
  memory.insert(key, binary);
  return {std::move(binary), from_disk};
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
  if (const auto settings = DiskCacheSettings::from_environment(); DiskCache::exists(settings))
    DiskCache(settings).clear();
  per_process<MemoryCache>().clear();
}

}  // namespace cupola
