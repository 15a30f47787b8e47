#include "backend/cuda/compiler.h"

#include <algorithm>
#include <mutex>

#include "backend/cuda/linker.h"
#include "backend/cuda/nvcc.h"
#include "backend/cuda/symbols.h"
#include "backend/source_tree.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "params/probe.h"

namespace cupola::cuda {
namespace {

constexpr const char* kProbeName = "cupola/probe.cuh";

// NVRTC copies paths into the PTX's line information unescaped, so what follows a quote would be code.
void check_paths_for_line_information(const backend::CompileRequest& request) {
  const auto adds_lines = [](const std::string& flag) {
    return flag == "--generate-line-info" || flag == "--device-debug";
  };
  if (std::ranges::none_of(request.flags, adds_lines)) return;
  const auto check = [](const std::string& path) {
    if (path.find('"') == std::string::npos) return;
    fail(CUPOLA_ERROR_INVALID_VALUE, "NVRTC cannot give line information for ", quote(path),
         ", which has a double quote in it");
  };
  check(request.source.name);
  for (const backend::SourceFile& header : request.headers) check(header.name);
  std::ranges::for_each(request.include_paths, check);
  std::ranges::for_each(request.pre_includes, check);
}

// NVRTC prefers a header in memory to any other of that name, even to the one beside the including header. So
// where there are others to confuse them with, it gets them all as files.
struct NvrtcSources {
  explicit NvrtcSources(const backend::CompileRequest& request)
      : name(request.source.name), text(request.source.text) {
    if (!request.has_other_headers) return;
    tree.emplace(request);
    // NVRTC looks beside the source's name first, which would put the files there before the headers in
    // memory.
    name = tree->add_folder("source", {}) + '/' + file_name_of(name);
    text = backend::line_directive(request.source.name) + text;
  }

  std::string clean(const std::string& log) const { return tree ? tree->clean(log) : log; }

  std::string name;
  std::string text;
  std::optional<backend::SourceTree> tree;
};

class Compiler final : public backend::Compiler {
 public:
  explicit Compiler(CompileTarget target) : target_(target) {}

  std::string identity() override { return installation()->identity; }
  std::vector<std::string> system_include_paths() override { return installation()->include_paths; }

  bool emulates_gpu() const override { return false; }

  backend::Binary compile(const backend::CompileRequest& request) override {
    check_paths_for_line_information(request);
    Nvrtc& library = nvrtc();
    if (request.pass == backend::Pass::module_link)
      return link_units({library.file().major, architecture_}, request);
    if (request.pass == backend::Pass::whole_file)
      return compile_with_nvcc(nvcc().path, architecture_, request);

    const NvrtcSources sources(request);
    NvrtcJob job = make_job(request, sources);
    NvrtcOutput output = library.run(job);
    output.log = sources.clean(output.log);
    if (!output.compiled) fail(CUPOLA_ERROR_COMPILE, request.source.name, " does not compile:\n", output.log);
    if (output.code.empty()) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "these flags make NVRTC give no cubin: ", join(request.flags, " "));
    }
    backend::Binary binary{
        .image = std::move(output.code), .log = std::move(output.log), .intermediate = std::move(output.ptx)};
    if (request.generated) return binary;
    list_symbols(binary);
    for (size_t i = 0; i < request.instantiations.size(); ++i)
      note_instantiation(binary, output.lowered_names[i], request.instantiations[i]);
    ask(library, job, questions_about(binary));
    // NVRTC gives either form, and only the cubin lists the symbols.
    job.for_optimizing_link = request.has_flag(backend::kOptimizeAtLink);
    if (job.for_optimizing_link) binary.intermediate = library.run(job).code;
    return binary;
  }

  backend::Dependency nvcc() {
    const bool has_target = target_.architecture != kAnyArchitecture;
    if (has_target) nvrtc();
    return first_usable_nvcc(search_nvcc(search_nvrtc()), target_.newest_major(),
                             has_target ? std::optional(architecture_) : std::nullopt);
  }

  backend::Dependency describe() {
    const NvrtcFile& file = nvrtc().file();
    return {file.path, concat(file.major, '.', file.minor)};
  }

 private:
  struct Installation {
    NvrtcSearch search;
    std::vector<std::string> include_paths;
    std::string identity;
  };

  bool suits_driver(const NvrtcFile& file) const { return file.major <= target_.driver_major; }

  bool needs_12() const { return target_.newest_major() < 13; }

  // A GPU also runs the cubins of an earlier minor version. With no GPU, the user has named the architecture.
  int architecture_for(const Nvrtc& library) const {
    const int own = target_.architecture;
    if (own == kAnyArchitecture || library.knows(own)) return own;
    if (target_.driver_major != kAnyDriver && library.knows(own / 10 * 10)) return own / 10 * 10;
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it does not know sm_", own);
  }

  // A search that finds nothing usable is not remembered, so installing NVRTC needs no restart.
  std::shared_ptr<const Installation> installation() {
    const std::scoped_lock lock(mutex_);
    if (installation_ != nullptr) return installation_;
    Installation found{.search = search_nvrtc()};
    const std::vector<NvrtcFile>& files = found.search.found;
    auto best = std::ranges::find_if(files, [&](const auto& file) { return suits_driver(file); });
    if (best == files.end()) refuse(found.search, {});
    if (needs_12()) {
      const auto older = std::find_if(best, files.end(), [](const auto& file) { return file.major <= 12; });
      if (older != files.end()) best = older;
    }
    found.include_paths = toolkit_include_paths(*best);

    // Which one knows the GPU shows only once it is loaded, but follows from this list.
    found.identity =
        concat("nvrtc sm_", target_.architecture, ' ', probe_files().digest, ' ', join(found.include_paths));
    for (const NvrtcFile& file : found.search.found) {
      const FileStamp stamp = stamp_of(file.path).value_or(FileStamp{});
      if (suits_driver(file))
        found.identity += concat('\n', file.path, ' ', stamp.size, ' ', stamp.modified_ns);
    }
    for (const std::string& path : search_nvcc(found.search))
      found.identity += concat('\n', path, ' ', stamp_of(path).value_or(FileStamp{}).modified_ns);
    return installation_ = std::make_shared<const Installation>(std::move(found));
  }

  Nvrtc& nvrtc() {
    const auto installed = installation();
    const NvrtcSearch& search = installed->search;
    std::unique_lock lock(mutex_);
    if (nvrtc_ != nullptr) return *nvrtc_;
    std::string rejected;
    for (const NvrtcFile& file : search.found) {
      if (!suits_driver(file)) continue;
      try {
        auto library = std::make_unique<Nvrtc>(file);
        architecture_ = architecture_for(*library);
        Nvrtc& chosen = *(nvrtc_ = std::move(library));
        lock.unlock();
        log(CUPOLA_LOG_INFO, "compiling with ", file.path);
        return chosen;
      } catch (const Error& error) {
        rejected += concat("\n  ", file.path, ": ", error.what());
      }
    }
    installation_ = nullptr;
    refuse(search, rejected);
  }

  [[noreturn]] void refuse(const NvrtcSearch& search, std::string rejected) const {
    for (const NvrtcFile& file : search.found) {
      if (!suits_driver(file)) rejected += concat("\n  ", file.path, ": it is newer than the driver");
    }
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
         "compiling for a GPU needs NVRTC. Install the CUDA toolkit, or run ",
         needs_12() ? "`pip install nvidia-cuda-nvrtc-cu12`" : "`pip install nvidia-cuda-nvrtc`",
         ", or set CUPOLA_NVRTC to libnvrtc.so.\nLooked in: ", join(search.places),
         rejected.empty() ? "" : "\nNot usable:", rejected);
  }

  NvrtcJob make_job(const backend::CompileRequest& request, const NvrtcSources& sources) {
    NvrtcJob job{.name = sources.name.c_str(), .source = sources.text.c_str(), .minimal = request.generated};
    job.keeps_ptx = request.keeps_ptx;
    for (const std::string& name : request.instantiations)
      job.name_expressions.push_back(backend::address_of_instantiation(name));
    const auto add_header = [&](const char* name, const char* text) {
      job.header_names.push_back(name);
      job.header_texts.push_back(text);
    };
    add_header(kProbeName, probe_files().files[0].text.data());
    std::vector<std::string> folders = request.include_paths;
    if (sources.tree) {
      folders.insert(folders.begin(), sources.tree->headers());
      folders.push_back(sources.tree->supplied_headers());
    } else {
      for (const auto& [name, text] : request.headers) add_header(name.c_str(), text.c_str());
      for (const auto& [name, text] : request.supplied_headers) add_header(name.data(), text.data());
    }

    // A cubin, because an older driver cannot compile a newer NVRTC's PTX.
    const auto sets_target = [](const std::string& flag) { return flag.starts_with("--gpu-architecture="); };
    if (std::ranges::none_of(request.flags, sets_target)) {
      job.flags.push_back(concat("--gpu-architecture=sm_", architecture_));
    }
    job.flags.push_back(concat("--std=c++", request.standard));
    job.flags.emplace_back("--device-as-default-execution-space");
    job.flags.emplace_back("--device-int128");
    if (request.is_unit) job.flags.emplace_back("--relocatable-device-code=true");
    if (!request.generated) job.flags.push_back(concat("--pre-include=", kProbeName));
    for (const std::string& name : request.pre_includes) job.flags.push_back("--pre-include=" + name);
    for (const std::string& path : folders) job.flags.push_back("--include-path=" + path);
    for (const std::string& path : system_include_paths()) job.flags.push_back("--include-path=" + path);
    for (const std::string& flag : request.flags) {
      if (flag != backend::kOptimizeAtLink && std::ranges::find(job.flags, flag) == job.flags.end())
        job.flags.push_back(flag);
    }
    return job;
  }

  const CompileTarget target_;
  std::mutex mutex_;
  std::shared_ptr<const Installation> installation_;
  std::unique_ptr<Nvrtc> nvrtc_;
  int architecture_ = 0;  // that it compiles for
};

}  // namespace

std::unique_ptr<backend::Compiler> create_compiler(CompileTarget target) {
  return std::make_unique<Compiler>(target);
}

backend::Dependency choose_nvrtc(CompileTarget target) { return Compiler(target).describe(); }

backend::Dependency choose_nvcc(CompileTarget target) { return Compiler(target).nvcc(); }

}  // namespace cupola::cuda
