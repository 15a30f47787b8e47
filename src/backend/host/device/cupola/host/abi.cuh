// What a host module and the library agree on. Both compile this file.
#pragma once

namespace cupola_host {

struct Index {
  unsigned x, y, z;
};

struct Tally {
  unsigned arrived;
  unsigned agreed;  // those whose predicate held
};

struct Gathered {
  const unsigned long long* values;  // by lane; good until this thread next waits
  unsigned lanes;                    // those that took part
};

constexpr unsigned kUnknownThread = ~0U;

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
  const void* function;   // the kernel
  bool one_by_one;        // the block has crashed, and runs again to find out in which thread
  // For naming the thread that crashed. It is kUnknownThread in a loop that may be vectorized.
  volatile unsigned running_thread;

  Tally (*barrier)(Block*, unsigned thread, bool predicate);
  void (*grid_barrier)(Block*, unsigned thread);
  // Waits for the lanes of `mask` to call it with the same mask, and gives each the values of all.
  Gathered (*exchange)(Block*, unsigned thread, unsigned mask, unsigned long long value);
  // The lanes of this warp that reach `site` together.
  unsigned (*converge)(Block*, unsigned thread, unsigned site);
  void (*yield)(Block*, unsigned thread);
  // Waits while another lane of this warp is at an earlier `place`, so that the lanes move in lockstep.
  void (*keep_step)(Block*, unsigned thread, unsigned long long place);
  // Ends the launch with a device fault, and does not return.
  void (*trap)(Block*, unsigned thread, const char* message, bool is_assertion);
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

// A row of the table `cupola_host_entries`, which is added to a module's assembly. A null entry ends it.
struct Listing {
  const Entry* entry;
  const void* enclosing_function;  // or null
};

}  // namespace cupola_host
