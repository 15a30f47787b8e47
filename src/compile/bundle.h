// The bundle's format, which docs/shipping.md describes. What a release has written must load in each later
// one.
#pragma once

#include <array>
#include <optional>

#include "compile/fields.h"
#include "compile/options.h"

namespace cupola {

// What the tuner has chosen.
struct Choice {
  using Shape = std::array<uint64_t, 3>;

  std::string kernel;
  std::string values;
  Shape block;
  Shape per_block;  // has no zero
  uint64_t shared_bytes;
};

void write_choice(FieldWriter& fields, const Choice& choice);
Choice read_choice(FieldReader& fields);

struct Bundle {
  struct Code {
    std::string target;
    backend::Binary binary;  // its image and its symbols
  };

  std::vector<Code> codes;  // never empty
  TypeBindings types;
  std::optional<Choice> choice;
};

bool is_bundle(std::string_view image);
std::string encode_bundle(const Bundle& bundle);
// Any bytes are safe to pass.
Bundle decode_bundle(std::string_view image);

}  // namespace cupola
