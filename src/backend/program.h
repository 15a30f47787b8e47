#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/command.h"
#include "base/immovable.h"
#include "params/signature.h"

namespace cupola::backend {

// A kernel or a variable.
struct Symbol {
  std::string linkage_name;
  std::string probe;                        // the name that params/device/probe.cuh gave it, or empty
  std::vector<std::string> instantiations;  // how the compile options asked for it
  std::string refusal;                      // why it cannot be used; a kernel's lines are "file:line: cause"
};

// One of the user's files, as it was compiled.
struct Source {
  std::string path;  // as the debug information has it
  std::string name;  // as the user knows it
  std::string text;
};

// What a compiler makes, and a device loads.
struct Binary {
  std::string image;
  std::string log;
  // What the image does not say about its own symbols.
  std::vector<Symbol> kernels;
  std::vector<Symbol> variables;
  std::vector<Source> sources;  // empty unless it was built for checking

  // A unit's form for a link that optimizes, or a module's PTX if that was asked for.
  std::string intermediate;
  bool in_lockstep = false;  // if a unit is, the others must be built that way too
};

struct FunctionInfo {
  std::vector<ParamExtent> params;
  size_t max_threads = 0;
  size_t max_dynamic_shared_bytes = 0;
  size_t static_shared_bytes = 0;
  size_t local_bytes = 0;
  size_t registers = 0;
  Dim3 required_cluster{};
};

// Valid while its program lives.
class Function : Immovable {
 public:
  explicit Function(void* native = nullptr) : native_(native) {}
  virtual ~Function() = default;
  virtual const FunctionInfo& info() const = 0;
  virtual size_t blocks_per_multiprocessor(size_t threads, size_t dynamic_shared_bytes) const = 0;
  virtual size_t suggested_threads(size_t dynamic_shared_bytes) const = 0;
  void* native() const { return native_; }

 private:
  void* const native_;
};

struct Variable {
  Address address;
  size_t size;
};

// A loaded binary. It must outlive the work that uses it.
class Program : Immovable {
 public:
  virtual ~Program() = default;
  virtual const std::vector<Symbol>& kernels() const = 0;
  // Those that the compiler named; a precompiled binary may have more.
  virtual const std::vector<Symbol>& variables() const = 0;

  // Called under the module's lock, once for each of `kernels()`.
  virtual const Function& function(const std::string& linkage_name) = 0;
  virtual std::optional<Variable> variable(const std::string& linkage_name) = 0;
  virtual void* native() = 0;
};

}  // namespace cupola::backend
