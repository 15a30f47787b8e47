#pragma once

#include <string>

namespace cupola::backend {

// A library or a program that was found at run time.
struct Dependency {
  std::string path;
  std::string version;
};

}  // namespace cupola::backend
