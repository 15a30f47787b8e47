#pragma once

#include <cupola/signature.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "types/type.h"

namespace cupola {

// What CUDA allows for all of a kernel's parameters together.
constexpr size_t kMaxParamBytes = 32764;

// A CUtensorMap. CUDA 12 aligns it so, and CUDA 13 to its size.
using TensorMapBytes = std::array<std::byte, 128>;
constexpr size_t kTensorMapAlignment = 64;

// Neighbouring members of a struct that have one type.
struct MemberRun {
  size_t element_size() const { return is_pointer ? sizeof(uint64_t) : Type(type).size(); }
  size_t end() const { return offset + count * element_size(); }

  size_t offset = 0;
  size_t count = 1;
  cupola_type type = CUPOLA_TYPE_NONE;  // as in a Param
  bool plain_char = false;
  bool is_pointer = false;
};

struct Param {
  std::string text;
  cupola_param_kind kind = CUPOLA_PARAM_UNKNOWN;
  size_t offset = 0;
  size_t size = 0;
  size_t alignment = 0;  // zero if it is not known

  // A scalar's type, or that of a pointer's elements. None for a pointer that takes any slice.
  cupola_type type = CUPOLA_TYPE_NONE;
  bool plain_char = false;  // takes i8 and u8 alike

  bool points_to_const = false;
  size_t pointee_size = 0;  // zero if it is not known
  size_t pointee_alignment = 1;

  // A struct's numbers and pointers, in order, as far as they are known.
  std::vector<MemberRun> members;
};

}  // namespace cupola
