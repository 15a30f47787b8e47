// The PTX instructions that the host runs, each as a row of a table.
#pragma once

#include <span>
#include <string_view>

namespace cupola::host::ptx {

// {"shf l|r clamp|wrap", "b32", "T=TTr", "ptx::funnel_shift($[l], $[clamp], $a, $b, $c)"}
struct Instruction {
  // The opcode, and then its modifiers, which may come in any order. `a|b` is either, `a?` is optional, and a
  // name in capitals stands for the alternatives of `kGroups`.
  std::string_view syntax;
  // The same for its types, which come in order.
  std::string_view types;
  // A letter for each operand. The destination comes before `=`, with a `p` if it may be written `d|p`.
  //
  //   T, U        the first type, and the second
  //   W           twice as wide as T
  //   r, l, f, p  .u32, .u64, .f32 and .pred
  //   K           a T, or a vector of registers that packs into one
  //   V           as many of T as .v2 or .v4 says, or else one
  //   1, 2, 4     that many registers of a matrix
  //   m           an address, in the state space that the instruction names
  //   s, g        an address in shared memory, and one in global memory
  //   L           a label
  std::string_view operands;
  // C++ over the functions of cupola/host/ptx.cuh, which gives the destination's value.
  //
  //   $a ... $e   the sources
  //   $T, $U, $V  the first three types
  //   $N          the length of a V
  //   $M          the set of those modifiers that modifiers.inc lists
  //   $[name]     whether it has that modifier
  //   $#          a number that no other instruction of the module has
  std::string_view code;
};

struct Group {
  std::string_view name;
  std::string_view alternatives;
};

std::span<const Instruction> instructions();
std::span<const Group> groups();

// The C++ for a special register such as "%laneid", or else nothing.
std::string_view special_register(std::string_view name);

}  // namespace cupola::host::ptx
