#pragma once

#include <cupola/arg.h>

#include <map>
#include <mutex>

#include "runtime/loaded_program.h"
#include "runtime/name_index.h"
#include "runtime/stream.h"

namespace cupola {

// A module's variables, and the buffers that they were set to point into.
class Variables : Immovable {
 public:
  Variables(std::shared_ptr<Context> context, std::shared_ptr<LoadedProgram> program);
  ~Variables();

  cupola_slice slice(std::string_view name);
  std::optional<std::string> first_writable();
  void set(Stream& stream, std::string_view name, std::span<const cupola_arg> args);

  // Any kernel of the module may write its variables, and follow the pointers in them.
  void access(Stream& stream) {
    if (has_bound_buffers_.load(std::memory_order_acquire)) [[unlikely]] {
      access_bound_buffers(stream);
    }
    if (newest_writable_.load(std::memory_order_acquire) != nullptr) [[unlikely]] {
      access_watched(stream);
    }
  }
  // The variables that have arrays over them, for a launch that is recorded.
  void add_watched_to(std::vector<HeldBuffer>& buffers) const;

 private:
  struct Variable {
    std::string name;
    Param element;
    size_t count;
    cupola_slice slice;  // its handle is the module's to release
    std::shared_ptr<Buffer> buffer;
    const Variable* older_writable = nullptr;
  };
  using Bindings = std::map<const Variable*, std::vector<HeldBuffer>>;

  const Variable& find(std::string_view name);
  Variable describe(const std::string& name, const backend::Symbol& symbol,
                    const backend::Variable& place) const;
  void access_bound_buffers(Stream& stream);
  void access_watched(Stream& stream) const;

  const std::shared_ptr<Context> context_;
  const std::shared_ptr<LoadedProgram> program_;
  const NameIndex names_;

  std::mutex mutex_;
  std::map<std::string, Variable> found_;
  // Replaced as a whole, so that a launch reads it with no lock held.
  std::shared_ptr<const Bindings> bindings_ = std::make_shared<Bindings>();
  std::atomic<bool> has_bound_buffers_ = false;
  // A list through `found_` that only grows, so that a launch walks it with no lock held.
  std::atomic<const Variable*> newest_writable_ = nullptr;
};

}  // namespace cupola
