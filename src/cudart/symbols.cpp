#include "cudart/symbols.h"

#include <cstdlib>

#include "cudart/api.h"
#include "params/cpp_names.h"

namespace cupola::cudart {
namespace {

// A stub passes the address of a variable of its own, and other calls pass the stub's.
std::string kernel_name_of(const std::string& symbol) {
  std::string function = enclosing_function(symbol, backend::kStubVariable);
  if (function.empty()) return symbol;
  return demangle_function(function) ? function : demangle(function).value_or(function);  // extern "C"
}

}  // namespace

Symbols::Symbols(const std::shared_ptr<Context>& context, std::shared_ptr<const ProgramImage> image)
    : image_(std::move(image)) {
  for (const BuiltProgram::File& file : image_->built().files) {
    modules_.push_back(file.module == nullptr
                           ? nullptr
                           : std::make_shared<Module>(context, context->device().backend().load(*file.module),
                                                      Module::Source{}));
  }
}

Symbols::Function& Symbols::function(const void* stub) {
  std::unique_lock lock(mutex_);
  if (const auto known = stubs_.find(stub); known != stubs_.end()) return *known->second;
  const ProgramImage::Symbol* symbol = image_->symbol_at(stub);
  expect(symbol != nullptr, cudaErrorInvalidDeviceFunction);
  const std::string name = kernel_name_of(symbol->name);
  try {
    Function& function = functions_[{symbol->file, name}];
    if (function.kernel == nullptr) function.kernel = Kernel::find(modules_[symbol->file], name);
    return *(stubs_[stub] = &function);
  } catch (const Error& error) {
    const bool is_stub = name != symbol->name;
    expect(is_stub || error.status() != CUPOLA_ERROR_NOT_FOUND, cudaErrorInvalidDeviceFunction);
    if (error.status() != CUPOLA_ERROR_UNSUPPORTED && error.status() != CUPOLA_ERROR_NOT_FOUND) throw;
    lock.unlock();
    tell_user(error.what());
    std::exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe)
  }
}

std::shared_ptr<Buffer> Symbols::variable(const void* shadow) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = variables_.find(shadow); known != variables_.end()) return known->second;
  const ProgramImage::Symbol* symbol = image_->symbol_at(shadow);
  expect(symbol != nullptr, cudaErrorInvalidSymbol);
  // A shadow is static even if its variable is not, which changes its symbol but not its name.
  const std::string shadow_name = demangle(symbol->name).value_or(symbol->name);
  const std::string name = replace_all(shadow_name, backend::kManagedPrefix, "");
  cupola_slice slice{};
  try {
    slice = modules_[symbol->file]->variables().slice(name);
  } catch (const Error& error) {
    expect(error.status() != CUPOLA_ERROR_NOT_FOUND, cudaErrorInvalidSymbol);
    throw;
  }
  const std::shared_ptr<Buffer> buffer = lookup<Buffer>(slice.buffer).share();
  if (name != shadow_name) {
    has_managed_variables_ = true;
    variables_[backend::pointer_to(buffer->address())] = buffer;  // which is how the host code then names it
  }
  return variables_[shadow] = buffer;
}

}  // namespace cupola::cudart
