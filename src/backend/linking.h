// The rules of a link, which are the same for each back end.
#pragma once

#include "backend/compiler.h"

namespace cupola::backend {

// A name that a unit defines, and that no other may.
struct Definition {
  std::string linkage_name;
  const Unit* unit;
};

// Fails on a name that two units have. A kernel counts even if it is static, since it is found by its name.
void require_defined_once(std::span<const Definition> definitions);

// For a static variable that several units have, which each of them uses as its own.
constexpr std::string_view kInSeveralUnits = "several of the linked sources have a static one of that name";

// With the units' warnings and sources.
Binary linked_binary(std::span<const Unit> units, std::string image, std::string_view log);

}  // namespace cupola::backend
