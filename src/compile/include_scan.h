#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cupola {

struct IncludeScan {
  struct Name {
    std::string text;
    bool quoted;
  };
  std::vector<Name> names;
  bool has_computed_name = false;  // #include MACRO
};

// Every header that `text` could include or test for. It ignores conditions and comments, so it errs only
// towards too many.
IncludeScan scan_includes(std::string_view original);

}  // namespace cupola
