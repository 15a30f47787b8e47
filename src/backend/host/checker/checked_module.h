// What the checker knows of a loaded module: where its parts are, and which lines its code came from.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "backend/host/device/cupola/host/abi.cuh"
#include "backend/program.h"
#include "base/shared_library.h"

namespace cupola::host::checker {

// Return addresses, from the innermost call outwards.
using Calls = std::vector<backend::Address>;

struct Line {
  std::string file;
  size_t number = 0;
  std::string text;
  bool is_users = false;
};

class CheckedModule : Immovable {
 public:
  struct Variable {
    backend::Address begin, end;
    std::string symbol;
  };

  CheckedModule(const backend::Binary& binary, const SharedLibrary& library, size_t constant_bytes);

  bool holds(backend::Address address) const { return address - image_.start < image_.size; }
  // The one that holds `address`, or null.
  const Variable* variable_at(backend::Address address) const;
  std::span<const cupola_host::SharedArray* const> shared_arrays() const { return shared_arrays_; }
  // The calling OS thread's copy of the module's thread-local variables.
  SharedLibrary::Range thread_storage() const { return library_.thread_storage(); }
  size_t constant_bytes() const { return constant_bytes_; }

  bool counts_lines() const { return counts_lines_; }

  // Calls visit(return address) for the module's frames, from `frame` outwards.
  template <class Visitor>
  void for_each_call(const void* frame, const Visitor& visit) const {
    struct Frame {
      const Frame* caller;
      backend::Address return_address;
    };
    for (const auto* at = static_cast<const Frame*>(frame); holds(at->return_address); at = at->caller)
      visit(at->return_address);
  }

  // For each chain of calls, its lines from the innermost outwards, with those of inlined functions.
  std::vector<std::vector<Line>> lines_of(std::span<const Calls> chains);

 private:
  void look_up(const std::vector<backend::Address>& addresses);
  Line line_at(std::string_view location) const;

  const SharedLibrary& library_;
  const SharedLibrary::Range image_;
  const std::string file_;
  const std::vector<backend::Source> sources_;
  const size_t constant_bytes_;
  bool counts_lines_ = false;
  std::vector<Variable> variables_;  // sorted
  std::vector<const cupola_host::SharedArray*> shared_arrays_;

  std::mutex mutex_;
  std::map<backend::Address, std::vector<Line>> lines_;
};

}  // namespace cupola::host::checker
