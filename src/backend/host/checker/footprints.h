// What the blocks of a trial have done to global memory.
//
// A trial only has to tell whether there is a race, and its blocks never signal each other. So each block
// checks its own threads in a shadow of its own, and at its end adds the bytes that it used to these. Two
// blocks race if they used one byte, unless both only read it or both only updated it with atomics.
#pragma once

#include "backend/host/checker/shadow.h"

namespace cupola::host::checker {

class Footprints : Immovable {
  struct Footprint {
    void lock();
    void unlock() { is_locked.store(false, std::memory_order_release); }

    std::atomic<bool> is_locked;
    Uses uses;
    ByteSet saved;
    std::byte* original;
  };

 public:
  // One OS thread's way to them.
  class Writer {
   public:
    explicit Writer(Footprints& footprints) : footprints_(footprints), arena_(footprints.new_arena()) {}

    // Before the first write to this range, which lies in one page.
    void save(backend::Address begin, backend::Address end);
    // Returns false if a block has used some of these bytes in a way that conflicts.
    bool add(backend::Address start, const Uses& uses);

   private:
    Footprint& at(backend::Address address);

    Footprints& footprints_;
    Arena& arena_;
    std::array<std::pair<backend::Address, PageTable<Footprint>::Chunk*>, 64> chunks_{};
  };

  // Calls visit(start, uses).
  template <class Visitor>
  void for_each(const Visitor& visit) const {
    table_.for_each(
        [&](backend::Address start, const Footprint& footprint) { visit(start, footprint.uses); });
  }
  void undo_writes() const;

 private:
  Arena& new_arena();

  std::mutex mutex_;
  std::vector<std::unique_ptr<Arena>> arenas_;
  PageTable<Footprint> table_;
};

}  // namespace cupola::host::checker
