// What a function may do besides making nodes: call a routine, run work at once, and see a count.
#pragma once

#include "array/functions/notation.h"
#include "array/launch/session.h"

namespace cupola::array {

struct ResultType {
  Type type;
  Dims shape;
};

// Each of these compiles what it lacks and goes on, so that a function never starts again halfway. The
// Engine's lock is dropped while it compiles, waits or loads a library.
class Invocation : Immovable {
 public:
  explicit Invocation(Session& session) : session_(session) {}

  Session& session() const { return session_; }
  bool is_on_gpu() const { return session_.stream().device().is_gpu(); }

  // The routine runs when a result is needed. With several, its node is one block of bytes, which is always
  // stored, and each result is a load from that block that fuses with what reads it.
  Operand call(const backend::NodeRoutine& routine, std::vector<Operand> inputs, const ResultType& result);
  std::vector<Operand> call_for_several(const backend::NodeRoutine& routine, std::vector<Operand> inputs,
                                        std::span<const ResultType> results);

  Operand stored(Operand operand);
  // Memory that a `write` fills.
  Operand uninitialized(Type type, const Dims& shape);
  void write(const Operand& write);
  // Waits for the elements, which are i32 or i64. A capture cannot.
  std::vector<int64_t> fetch(std::string_view operation, const Operand& integers);
  std::shared_ptr<Array> finish(const Operand& result);

 private:
  Operand make_call(const backend::NodeRoutine& routine, std::vector<Operand> inputs,
                    std::vector<int64_t> offsets, const ResultType& value);

  Session& session_;
};

// As a routine takes an input: contiguous, and aligned for any vector. It is a copy only if it has to be.
Operand packed(const Operand& operand);

}  // namespace cupola::array
