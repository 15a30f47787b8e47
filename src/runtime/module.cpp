#include "runtime/module.h"

#include "compile/link.h"

namespace cupola {

std::shared_ptr<Module> Module::compile(std::shared_ptr<Context> context, CompileJob job) {
  context->device().require_usable();
  backend::Device& device = context->device().backend();
  job.request.checked = context->device().is_checking() && !context->device().is_gpu();
  const Compiled compiled = compile_module(device.compiler(), std::move(job.request), std::move(job.links));
  context->count_compile(compiled.from_cache);
  auto program = device.load(*compiled.binary);
  return std::make_shared<Module>(std::move(context), std::move(program),
                                  Source{compiled.binary->log, std::move(job.types)});
}

std::shared_ptr<Module> Module::load(std::shared_ptr<Context> context, std::string_view image) {
  context->device().require_usable();
  if (image.size() > kMaxImageBytes) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "the binary is larger than the limit of ", kMaxImageBytes, " bytes");
  }
  auto program = context->device().backend().load_precompiled(image);
  return std::make_shared<Module>(std::move(context), std::move(program), std::nullopt);
}

Module::Module(std::shared_ptr<Context> context, std::unique_ptr<backend::Program> program,
               std::optional<Source> source)
    : context_(std::move(context)),
      program_(std::make_shared<LoadedProgram>(context_->device(), std::move(program))),
      source_(std::move(source)),
      kernel_names_((*program_)->kernels(), "kernel"),
      variables_(context_, program_) {}

Type Module::resolve_type(std::string_view name) const {
  std::vector<std::string> bound;
  if (source_) {
    for (const auto& [variable, type] : source_->types) {
      if (variable == name) return type;
      bound.push_back(concat(variable, " = ", type.name()));
    }
  }
  if (const auto type = Type::find(name)) return *type;
  fail(CUPOLA_ERROR_NOT_FOUND, quote(name),
       " is an unbound type variable, and no element type; the module binds", bound.empty() ? " none" : ": ",
       join(bound));
}

const std::string& Module::kernel_name(size_t index) const {
  if (index >= kernel_count()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "module has ", count_of(kernel_count(), "kernel"), ", so none at index ",
         index);
  }
  return kernel_names_.entries()[index].listed;
}

const Module::Function& Module::function(std::string_view name) {
  device().require_usable();
  const NameIndex::Entry* entry = kernel_names_.find(name);
  if (entry == nullptr) kernel_names_.refuse_unknown(name);

  const std::scoped_lock lock(mutex_);
  if (const auto known = functions_.find(entry); known != functions_.end()) return known->second;
  const backend::Symbol& symbol = *entry->symbol;
  const backend::Function& function = (*program_)->function(symbol.linkage_name);
  auto signature = std::make_shared<Signature>(Signature::of_kernel(
      entry->name, {symbol.linkage_name, symbol.probe}, function.info().params, source_.has_value()));
  const char* lasting_name = device().backend().faults().intern(entry->name);
  return functions_.emplace(entry, Function{&function, std::move(signature), lasting_name}).first->second;
}

}  // namespace cupola
