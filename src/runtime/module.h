#pragma once

#include <cupola/tune.h>

#include "compile/bundle.h"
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
    std::optional<CompileJob> job;  // a bundle has none
    std::optional<Choice> choice;
    std::string table;  // the tuner's
  };

  // A kernel as the module found it.
  struct Function {
    const backend::Function* function;
    std::shared_ptr<Signature> signature;
    const char* name;  // lives as long as the device
  };

  static std::shared_ptr<Module> compile(std::shared_ptr<Context> context, CompileJob job,
                                         std::optional<Choice> choice = {}, std::string table = "");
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
  // Null unless `name` is an instance of a template that this module lacks. It is then compiled, once, as a
  // module of its own.
  std::shared_ptr<Module> instance_for(std::string_view name);

  // With those instances. Fails unless the module was compiled from source.
  CompileJob job();
  std::optional<Choice> choice() const { return source_ ? source_->choice : std::nullopt; }
  cupola_tune_choice choice_for(std::span<const int64_t> size) const;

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
  std::map<std::string, std::shared_ptr<Module>, std::less<>> instances_;
};

}  // namespace cupola
