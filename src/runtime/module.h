#pragma once

#include <cupola/module.h>

#include "compile/options.h"
#include "runtime/variables.h"

namespace cupola {

class Module : Immovable {
 public:
  using Handle = cupola_module;
  static constexpr HandleKind kHandleKind = HandleKind::module;

  static constexpr size_t kMaxImageBytes = size_t{1} << 30;

  struct Source {
    std::string log;
    TypeBindings types;
  };

  // A kernel as the module found it.
  struct Function {
    const backend::Function* function;
    std::shared_ptr<Signature> signature;
    const char* name;  // lives as long as the device
  };

  static std::shared_ptr<Module> compile(std::shared_ptr<Context> context, CompileJob job);
  static std::shared_ptr<Module> load(std::shared_ptr<Context> context, std::string_view image);
  // `source` is nothing for a precompiled module.
  Module(std::shared_ptr<Context> context, std::unique_ptr<backend::Program> program,
         std::optional<Source> source);

  Device& device() const { return context_->device(); }
  const char* log() const { return source_ ? source_->log.c_str() : ""; }
  Type resolve_type(std::string_view name) const;
  Variables& variables() { return variables_; }
  void* native() const { return device().native((*program_)->native(), "a module"); }

  size_t kernel_count() const { return kernel_names_.entries().size(); }
  const std::string& kernel_name(size_t index) const;
  const Function& function(std::string_view name);

  // Called before each launch of one of its kernels.
  void note_use(Stream& stream) {
    program_->note_use(stream.timeline());
    variables_.access(stream);
  }

 private:
  const std::shared_ptr<Context> context_;
  const std::shared_ptr<LoadedProgram> program_;
  const std::optional<Source> source_;
  const NameIndex kernel_names_;
  Variables variables_;

  std::mutex mutex_;
  std::map<const NameIndex::Entry*, Function> functions_;
};

}  // namespace cupola
