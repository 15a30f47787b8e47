// What a host module and the library agree on. Both compile this file.
//
// Bundles hold code that was built against this, and must go on loading. So what a module that is not checked
// uses may grow at its end, and must not otherwise change. tests/cli/bundles has such code.
#pragma once

namespace cupola_host {

struct Index {
  unsigned x, y, z;
};

// What the lanes of a warp find when they wake, by lane. It is good until they next wait.
struct Meeting {
  unsigned lanes[32];  // those that a lane met; while it waits, the mask or the site that it waits with
  unsigned long long values[32];
};

constexpr unsigned kUnknownThread = ~0U;

enum class Access : unsigned char { load, store, volatile_load, volatile_store };
// An arrival at a barrier is an update that does not acquire what others have released there.
enum class Atomic : unsigned char { load, exchange, update, compare_and_swap, arrival };
enum class Scope : unsigned char { block, device, system };
enum class Undefined : unsigned char {
  division_by_zero,
  index_out_of_bounds,
  outside_object,
  misaligned,
  wide_shift,
  cast_out_of_range,
  shuffle_from_absent_lane
};

// For Checks::await_copies: also those that are in no group yet.
constexpr int kAllCopies = -1;

struct Block;

// What a module that was built for checking tells the library. Any of these may end the launch, and then does
// not return. Those with no `code` find their place in the source through Block::frame.
struct Checks {
  // By the logarithm of the size.
  struct Plain {
    using Hook = void (*)(Block*, const void* address, const void* code);
    Hook load[5], store[5];
  } plain;
  void (*access)(Block*, const void* address, unsigned long size, Access, const void* code);
  void (*before_atomic)(Block*, const void* address, unsigned size, Atomic, Scope);
  void (*after_atomic)(Block*, bool changed);
  void (*fence)(Block*, Scope);
  // The thread has just stored these bytes, and a GPU would do so asynchronously.
  void (*start_copy)(Block*, const void* address, unsigned size);
  void (*commit_copies)(Block*);
  void (*await_copies)(Block*, int groups_left);
  // `value` is the index or the address, and `type` names what it was used with.
  void (*undefined)(Block*, Undefined, long value, const char* type);
  void (*before_output)(Block*);
  void* (*allocate)(Block*, unsigned long size, unsigned long alignment);
  void (*release)(Block*, void* memory);
};

// A static __shared__ variable of such a module.
struct SharedArray {
  static constexpr unsigned kMostAxes = 4;

  const char* name;
  const volatile void* (*locate)();  // on the calling OS thread
  unsigned long size;
  unsigned long strides[kMostAxes];  // in bytes, and zero past the last axis
};

// One block of a launch. `thread` is a thread's linear index in it. Each function but `trap` lets the block's
// other threads run before it returns. A thread that has returned is waited for by nobody.
struct Block {
  const unsigned char* params;
  void* dynamic_shared;  // the same for each block that an OS thread runs
  unsigned dynamic_shared_bytes;
  bool cooperative;
  Index grid_dim;
  Index block_dim;
  Index block_index;
  unsigned first_thread;  // where Entry::run is to start
  bool is_starting;       // no thread that had to wait has been woken yet
  void* thread_index;     // null, or the threadIdx of a module that leaves it to the library to restore
  const void* function;   // the kernel
  bool one_by_one;        // the block has crashed, and runs again to find out in which thread
  // For naming the thread that crashed. It is kUnknownThread in a loop that may be vectorized.
  volatile unsigned running_thread;
  unsigned storing_thread;  // for lockstep.cuh
  const Checks* checks;     // null unless the module was built for checking
  const void* frame;        // such a module sets it to the caller's, before each call of the library

  void (*barrier)(Block*, unsigned thread, bool predicate);
  void (*grid_barrier)(Block*, unsigned thread);
  // One of the numbered barriers, for `count` threads. Its Meeting has for how many the predicate held.
  void (*part_barrier)(Block*, unsigned thread, unsigned number, unsigned count, bool waits, bool predicate);
  // Waits for the lanes of `mask` to call it with the same mask, and gives each the values of all.
  void (*exchange)(Block*, unsigned thread, unsigned mask, unsigned long long value);
  // Meets the lanes of this warp that reach `site` together.
  void (*converge)(Block*, unsigned thread, unsigned site);
  void (*yield)(Block*, unsigned thread);
  // Waits while another lane of this warp is at an earlier `place`, so that the lanes move in lockstep.
  void (*keep_step)(Block*, unsigned thread, unsigned long long place);
  // Ends the launch with a device fault, and does not return.
  void (*trap)(Block*, unsigned thread, const char* message, bool is_assertion);

  // Those functions leave their results here. With nothing to do after a wait, they can end in the switch to
  // the next thread, which saves a mispredicted return.
  unsigned agreed;       // how many threads had a predicate that held, at the last barrier
  Meeting meetings[32];  // by warp
};

// Each thread's stack lies in an aligned span of this size, and has at least 800 KiB of it.
constexpr unsigned long kStackSpan = 2 << 20;

// It is just above each stack. A hook finds it by arithmetic, where a thread-local variable would take a
// call.
struct alignas(16) StackTop {
  Block* block;

  // The tops are staggered, or all of them would compete for the same few sets of the caches and the TLB.
  __attribute__((always_inline)) static unsigned long above(unsigned long address) {
    return (address | (kStackSpan - 1)) + 1 - sizeof(StackTop) - address / kStackSpan % 256 * (4096 + 320);
  }
};

// A kernel or a variable. The names of the symbols at `address` and `probe` say the rest. `Address` is typed
// only so that an entry can be a constant.
template <class Address>
struct EntryOf {
  Address address;  // null in a template's own body, which cannot name itself
  const void* probe;
  // Null for a variable. Runs threads from `first_thread` on, and stops after one that had to wait.
  void (*run)(Block*);
  const char* instantiation;     // or null
  unsigned long constant_bytes;  // the size of a __constant__ variable, or else 0
};
using Entry = EntryOf<const void*>;

// A row of the table `cupola_host_entries`, which is added to a module's assembly. Each unit of a link has a
// table of its own, and the last row of each has a null entry.
struct Listing {
  const Entry* entry;
  const void* enclosing_function;  // or null. In the last row, it is the next table.

  // This row if it has an entry, or else the next one that does. Null if there is none.
  const Listing* with_entry() const {
    const Listing* row = this;
    while (row != nullptr && row->entry == nullptr)
      row = static_cast<const Listing*>(row->enclosing_function);
    return row;
  }
};

}  // namespace cupola_host
