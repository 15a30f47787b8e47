// The recordings of one function, and the choice among them.
//
// A call binds its arguments, which gives a key. If no recording has that key and takes its floats, the
// function is recorded. The recording's player then queues the work.
#pragma once

#include <cupola/jit.h>

#include "array/jit/player.h"

namespace cupola::array {

class Jit : Immovable {
 public:
  using Handle = cupola_jit;
  static constexpr HandleKind kHandleKind = HandleKind::jit;

  // Whether work on that stream is better served by calling the function itself.
  static bool is_bypassed_on(Stream& stream);

  JitResults call(Stream& stream, const JitFunction& function, std::span<const JitArgument> arguments);

 private:
  struct Entry {
    Digest key;
    std::shared_ptr<Player> player;
  };

  std::shared_ptr<const ByteRanges> reached();
  // Null if there is none. It gives the values of that one's formulas.
  std::shared_ptr<Player> find(const Binding& binding, std::vector<double>& values);
  void add(Entry entry);

  std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first
  // The memory that those recordings have by its own address.
  std::shared_ptr<const ByteRanges> reached_ = std::make_shared<ByteRanges>();
};

}  // namespace cupola::array
