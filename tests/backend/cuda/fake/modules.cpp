// Modules and their functions. Of PTX, only the entries' names and parameters are read. A cubin or a fatbin
// loads as a module with no functions.
#include <algorithm>
#include <cstdio>
#include <sstream>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

constexpr int kRegisters = 24;
constexpr int kStaticSharedBytes = 1024;

// ".param .u64 x" or ".param .align 16 .b8 x[32]"
void add_param(const std::string& declaration, std::vector<Function::Param>& params) {
  std::istringstream words(declaration);
  size_t alignment = 0;
  size_t width = 0;
  size_t count = 1;
  for (std::string word; words >> word;) {
    if (word == ".align") {
      words >> alignment;
    } else if (word.starts_with('.') && word != ".param") {
      width = std::stoul(word.substr(2)) / 8;
    } else if (word.ends_with(']')) {
      count = std::stoul(word.substr(word.find('[') + 1));
    }
  }
  if (width == 0) return;
  alignment = std::max(alignment, width);
  const size_t end = params.empty() ? 0 : params.back().offset + params.back().size;
  params.push_back({(end + alignment - 1) / alignment * alignment, width * count});
}

std::vector<Function> parse_entries(const std::string& ptx) {
  constexpr std::string_view kKeyword = ".entry ";
  std::vector<Function> functions;
  for (size_t at = ptx.find(kKeyword); at != std::string::npos; at = ptx.find(kKeyword, at)) {
    at += kKeyword.size();
    const size_t opening = ptx.find('(', at);
    Function function{ptx.substr(at, opening - at), current_device()};
    std::istringstream list(ptx.substr(opening + 1, ptx.find(')', at) - opening - 1));
    for (std::string declaration; std::getline(list, declaration, ',');)
      add_param(declaration, function.params);
    functions.push_back(std::move(function));
  }
  return functions;
}

void* find_option(int wanted, unsigned count, const int* options, void** values) {
  const int* found = std::find(options, options + count, wanted);
  return found != options + count ? values[found - options] : nullptr;
}

const Module& current_module(ModuleHandle handle) {
  const Module& module = *state().modules[handle];
  require_current(module.device);
  return module;
}

}  // namespace

void api::module_load(ModuleHandle* handle, const void* image, unsigned count, int* options, void** values) {
  require_safe_during_capture();
  const std::string& text = state().latest_image = static_cast<const char*>(image);
  const bool is_binary = text.starts_with("\177ELF") || text.starts_with("\x50\xed\x55\xba");
  if (!is_binary && text.find(".target") == std::string::npos) {
    std::snprintf(static_cast<char*>(find_option(kJitErrorLog, count, options, values)),
                  address_of(find_option(kJitErrorLogSize, count, options, values)),
                  "the PTX has no .target");
    throw Refusal{kInvalidPtx};
  }
  Module module{current_device()};
  for (Function& function : parse_entries(text)) {
    module.functions.push_back(state().functions.add(std::move(function)));
  }
  *handle = state().modules.add(std::move(module));
}

void api::module_unload(ModuleHandle module) {
  require_safe_during_capture();
  for (FunctionHandle function : current_module(module).functions) state().functions.remove(function);
  state().modules.remove(module);
}

void api::module_count_functions(unsigned* count, ModuleHandle module) {
  *count = current_module(module).functions.size();
}

void api::module_list_functions(FunctionHandle* functions, unsigned count, ModuleHandle module) {
  require(count == current_module(module).functions.size(), "the count is not the module's");
  std::ranges::copy(current_module(module).functions, functions);
}

void api::module_get_function(FunctionHandle* found, ModuleHandle module, const char* name) {
  for (FunctionHandle function : current_module(module).functions) {
    if (state().functions[function]->name != name) continue;
    *found = function;
    return;
  }
  throw Refusal{kNotFound};
}

void api::module_get_global(DevicePointer* /*address*/, size_t* /*size*/, ModuleHandle module,
                            const char* /*name*/) {
  current_module(module);
  throw Refusal{kNotFound};
}

void api::function_get_name(const char** name, FunctionHandle function) {
  *name = state().functions[function]->name.c_str();
}

void api::function_get_param(FunctionHandle function, size_t index, size_t* offset, size_t* size) {
  const std::vector<Function::Param>& params = state().functions[function]->params;
  if (index >= params.size()) throw Refusal{kInvalidValue};
  *offset = params[index].offset;
  *size = params[index].size;
}

void api::function_get_attribute(int* value, int attribute, FunctionHandle function) {
  require_current(state().functions[function]->device);
  switch (attribute) {
    case kFunctionMaxThreads: *value = 1024; break;
    case kFunctionSharedBytes: *value = kStaticSharedBytes; break;
    case kFunctionRegisters: *value = kRegisters; break;
    default: *value = 0;
  }
}

void api::function_set_attribute(FunctionHandle function, int attribute, int value) {
  require(attribute == kFunctionMaxDynamicShared, "the fake driver cannot set that attribute");
  int most = 0;
  api::device_get_attribute(&most, kDeviceMaxSharedOptIn, current_device());
  require(value + kStaticSharedBytes <= most, "the device has less shared memory");
  state().functions[function]->max_dynamic_shared_bytes = value;
}

void api::active_blocks(int* blocks, FunctionHandle function, int threads, size_t /*shared_bytes*/) {
  require_current(state().functions[function]->device);
  *blocks = kThreadsPerMultiprocessor / threads;
}

void api::best_block_size(int* blocks, int* threads, FunctionHandle function, size_t (* /*shared_for*/)(int),
                          size_t shared_bytes, int /*limit*/) {
  api::function_get_attribute(threads, kFunctionMaxThreads, function);
  api::active_blocks(blocks, function, *threads, shared_bytes);
  *blocks *= kMultiprocessors;
}

std::string latest_image() {
  const auto lock = lock_state();
  return state().latest_image;
}

}  // namespace cupola::fake
