// What goes to the host's checker with a launch, and what comes back.
#pragma once

#include <cupola/check.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/command.h"
#include "backend/fault_latch.h"
#include "base/immovable.h"

namespace cupola::backend {

struct Finding {
  struct Place {
    std::string action;
    Dim3 thread{};
    Dim3 block{};
    std::string file;
    size_t line = 0;
    std::string source;
  };

  // The same for all findings of one bug: their kind and their lines.
  std::string identity() const;
  // From the other members.
  std::string describe() const;

  cupola_finding_kind kind = 0;
  bool is_warning = false;
  std::string summary;
  std::string memory;
  std::string advice;
  std::vector<Place> places;
  // How a GPU would have faulted, where it would not have gone on.
  std::optional<FaultKind> fault;
  std::string kernel;
};

struct Inspection : std::enable_shared_from_this<Inspection> {
  struct Argument {
    std::string name;  // "argument 2"
    Address address;
    std::optional<size_t> size;  // of a slice; a raw address may reach all of its allocation
    size_t element_size;         // zero if it is not known
    bool is_read_only = false;
  };

  std::string kernel;
  std::vector<Argument> arguments;
  // Called on the device's thread once the kernel has run, if anything was found.
  std::function<void(std::vector<Finding>)> report;
};

// The checker knows of some memory for as long as this lives.
class TrackedMemory : Immovable {
 public:
  virtual ~TrackedMemory() = default;
  // For writes that the checker does not see.
  virtual void count_as_written() = 0;
};

}  // namespace cupola::backend
