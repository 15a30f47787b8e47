#include "backend/cuda/program.h"

#include <deque>
#include <map>

#include "base/error.h"

namespace cupola::cuda {
namespace {

class Function final : public backend::Function {
 public:
  Function(const PrimaryContext& context, const cupola_device_info& device, FunctionHandle function)
      : backend::Function(function), context_(context), function_(function) {
    ParamExtent extent{};
    while (context.call_unless(kInvalidValue, &Driver::function_get_param, function, info_.params.size(),
                               &extent.offset, &extent.size)) {
      info_.params.push_back(extent);
    }
    info_.max_threads = attribute(kFunctionMaxThreads);
    info_.static_shared_bytes = attribute(kFunctionSharedBytes);
    info_.local_bytes = attribute(kFunctionLocalBytes);
    info_.registers = attribute(kFunctionRegisters);
    for (size_t axis = 0; axis < 3 && device.max_cluster_blocks > 0; ++axis) {
      info_.required_cluster.at(axis) = attribute(kFunctionClusterX + static_cast<int>(axis));
    }

    // Raising the limit costs a launch nothing: the driver sizes the carve-out by what each one asks for.
    info_.max_dynamic_shared_bytes = device.max_shared_bytes - info_.static_shared_bytes;
    context.call(&Driver::function_set_attribute, function, kFunctionMaxDynamicShared,
                 static_cast<int>(info_.max_dynamic_shared_bytes));
  }

  const backend::FunctionInfo& info() const override { return info_; }

  size_t blocks_per_multiprocessor(size_t threads, size_t dynamic_shared_bytes) const override {
    int blocks = 0;
    context_.call(&Driver::active_blocks, &blocks, function_, static_cast<int>(threads),
                  dynamic_shared_bytes);
    return static_cast<size_t>(blocks);
  }

  size_t suggested_threads(size_t dynamic_shared_bytes) const override {
    int blocks = 0;
    int threads = 0;
    context_.call(&Driver::best_block_size, &blocks, &threads, function_, nullptr, dynamic_shared_bytes, 0);
    return static_cast<size_t>(threads);
  }

 private:
  uint32_t attribute(int which) const {
    int value = 0;
    context_.call(&Driver::function_get_attribute, &value, which, function_);
    return static_cast<uint32_t>(value);
  }

  const PrimaryContext& context_;
  FunctionHandle function_;
  backend::FunctionInfo info_;
};

class Program final : public backend::Program {
 public:
  Program(const PrimaryContext& context, const cupola_device_info& device)
      : context_(context), device_(device) {}
  ~Program() override {
    if (module_ != nullptr) context_.dispose(&Driver::module_unload, module_);
  }

  void load(const backend::Binary& binary) {
    load_image(binary.image);
    list_kernels(binary.kernels);
    variables_ = binary.variables;
  }

  const std::vector<backend::Symbol>& kernels() const override { return kernels_; }
  const std::vector<backend::Symbol>& variables() const override { return variables_; }

  const backend::Function& function(const std::string& linkage_name) override {
    const PrimaryContext::Relaxed relaxed(context_);
    FunctionHandle function = nullptr;
    context_.call(&Driver::module_get_function, &function, module_, linkage_name.c_str());
    return functions_.emplace_back(context_, device_, function);
  }

  std::optional<backend::Variable> variable(const std::string& linkage_name) override {
    DevicePointer address = 0;
    size_t size = 0;
    if (linkage_name.empty() || !context_.call_unless(kNotFound, &Driver::module_get_global, &address, &size,
                                                      module_, linkage_name.c_str())) {
      return std::nullopt;
    }
    return backend::Variable{address, size};
  }

  void* native() override { return module_; }

 private:
  void load_image(const std::string& image) {
    const PrimaryContext::Relaxed relaxed(context_);
    std::array<char, 4096> log{};
    std::array<int, 2> options = {kJitErrorLog, kJitErrorLogSize};
    std::array<void*, 2> values = {log.data(), backend::pointer_to(log.size() - 1)};
    ModuleHandle module = nullptr;
    const Result result =
        context_.attempt(&Driver::module_load, &module, image.c_str(), 2U, options.data(), values.data());
    for (const Result rejection :
         {kInvalidImage, kNoBinaryForGpu, kInvalidPtx, kUnsupportedPtxVersion, kInvalidSource}) {
      if (result != rejection) continue;
      fail(CUPOLA_ERROR_INVALID_BINARY, "the driver rejected the binary for ", device_.name, " (sm_",
           device_.compute_major, device_.compute_minor, "): ", context_.driver().describe(result),
           log[0] != '\0' ? "\n" : "", trim(log.data()));
    }
    context_.check(result, context_.driver().module_load.name);
    module_ = module;
  }

  void list_kernels(const std::vector<backend::Symbol>& notes) {
    std::map<std::string_view, const backend::Symbol*> notes_by_name;
    for (const backend::Symbol& note : notes) notes_by_name[note.linkage_name] = &note;

    unsigned count = 0;
    context_.call(&Driver::module_count_functions, &count, module_);
    std::vector<FunctionHandle> functions(count);
    if (count > 0) context_.call(&Driver::module_list_functions, functions.data(), count, module_);
    for (FunctionHandle function : functions) {
      const char* name = nullptr;
      context_.call(&Driver::function_get_name, &name, function);
      const auto note = notes_by_name.find(name);
      kernels_.push_back(note != notes_by_name.end() ? *note->second : backend::Symbol{.linkage_name = name});
    }
  }

  const PrimaryContext& context_;
  const cupola_device_info& device_;
  ModuleHandle module_ = nullptr;
  std::vector<backend::Symbol> kernels_;
  std::vector<backend::Symbol> variables_;
  std::deque<Function> functions_;
};

}  // namespace

std::unique_ptr<backend::Program> load_program(const PrimaryContext& context,
                                               const cupola_device_info& device,
                                               const backend::Binary& binary) {
  auto program = std::make_unique<Program>(context, device);
  program->load(binary);
  return program;
}

}  // namespace cupola::cuda
