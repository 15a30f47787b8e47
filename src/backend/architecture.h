#pragma once

#include <cupola/device.h>

#include <map>

#include "backend/compiler.h"

namespace cupola::backend {

// A kind of GPU, which can be compiled for with none at hand.
class Architecture : Immovable {
 public:
  struct Report {
    std::string warnings;
    // By linkage name. Each has its registers and memory, and nothing that only a device knows.
    std::map<std::string, FunctionInfo> functions;
  };

  virtual ~Architecture() = default;

  // Only its id, back end and compute capability.
  virtual cupola_device_info info() const = 0;
  virtual Compiler& compiler() = 0;
  // With these, the compiler's log is one that `read_log` takes.
  virtual std::vector<std::string> flags() const = 0;
  virtual Report read_log(std::string_view log) const = 0;
};

}  // namespace cupola::backend
