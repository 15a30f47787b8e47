#include "runtime/module.h"

#include "compile/link.h"
#include "runtime/bundling.h"
#include "runtime/tuning/candidates.h"

namespace cupola {

std::shared_ptr<Module> Module::compile(std::shared_ptr<Context> context, CompileJob job,
                                        std::optional<Choice> choice, std::string table) {
  context->device().require_usable();
  backend::Device& device = context->device().backend();
  job.request.checked = context->device().checks_kernels();
  const Compiled compiled = compile_module(device.compiler(), job);
  context->count_compile(compiled.from_cache);
  auto program = device.load(*compiled.binary);
  Source source{compiled.binary->log, job.types, std::move(job), std::move(choice), std::move(table)};
  return std::make_shared<Module>(std::move(context), std::move(program), std::move(source));
}

std::shared_ptr<Module> Module::load(std::shared_ptr<Context> context, std::string_view image) {
  Device& device = context->device();
  device.require_usable();
  if (image.size() > kMaxImageBytes) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "the binary is larger than the limit of ", kMaxImageBytes, " bytes");
  }
  if (!is_bundle(image))
    return std::make_shared<Module>(std::move(context), device.backend().load_precompiled(image),
                                    std::nullopt);
  Bundle bundle = decode_bundle(image);
  auto program = device.backend().load(code_for(device, bundle));
  return std::make_shared<Module>(
      std::move(context), std::move(program),
      Source{.types = std::move(bundle.types), .choice = std::move(bundle.choice)});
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

std::shared_ptr<Module> Module::instance_for(std::string_view name) {
  const bool has_job = source_ && source_->job;
  if (!has_job || !trim(name).ends_with('>') || kernel_names_.find(name) != nullptr) return nullptr;
  const std::string key = without_spaces(name);
  if (const std::scoped_lock lock(mutex_); instances_.contains(key)) return instances_.at(key);

  CompileJob own = *source_->job;
  own.request.instantiations.clear();
  std::shared_ptr<Module> instance;
  try {
    add_instantiation(own, name);
    instance = compile(context_, std::move(own));
  } catch (const Error& error) {
    if (error.status() != CUPOLA_ERROR_COMPILE && error.status() != CUPOLA_ERROR_INVALID_VALUE) throw;
    fail(CUPOLA_ERROR_NOT_FOUND, "module has no kernel ", quote(name),
         ", and cannot instantiate it: ", error.what());
  }
  if (const std::optional<std::string> variable = instance->variables_.first_writable()) {
    fail(CUPOLA_ERROR_NOT_FOUND, "module has no kernel ", quote(name),
         ". One that is instantiated now would not share the variable ", *variable,
         " with the others, so list it in the options' instantiations");
  }
  const std::scoped_lock lock(mutex_);
  return instances_.try_emplace(key, instance).first->second;
}

CompileJob Module::job() {
  if (!source_ || !source_->job) fail(CUPOLA_ERROR_INVALID_VALUE, "the module was not compiled from source");
  CompileJob all = *source_->job;
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, instance] : instances_)
    add_instantiation(all, instance->job().request.instantiations[0]);
  return all;
}

cupola_tune_choice Module::choice_for(std::span<const int64_t> size) const {
  if (!source_ || !source_->choice) fail(CUPOLA_ERROR_NOT_FOUND, "the module has not been tuned");
  const Choice& choice = *source_->choice;
  const cupola_launch_config config = tuning::config_for(choice, size);
  cupola_tune_choice info{.kernel = choice.kernel.c_str(),
                          .values = choice.values.c_str(),
                          .table = source_->table.c_str(),
                          .shared_bytes = config.shared_bytes};
  std::ranges::copy(config.grid, info.grid);
  std::ranges::copy(config.block, info.block);
  return info;
}

}  // namespace cupola
