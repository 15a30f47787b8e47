// Which memory an address is in, whether the kernel may use it, and what to call it.
#pragma once

#include <set>
#include <unordered_set>

#include "backend/host/checker/checked_module.h"
#include "backend/host/checker/ledger.h"
#include "backend/host/checker/shadow.h"

namespace cupola::host::checker {

struct Region {
  enum class Space : uint8_t { internal, shared, global };

  bool holds(backend::Address address, size_t size) const {
    return address >= begin && address <= end && size <= end - address;
  }
  // "shared `tile[33]`", or "element 4 of argument 2".
  std::string name_at(backend::Address address, size_t size) const;

  Space space = Space::internal;
  backend::Address begin = 0, end = 0;
  Allocation* allocation = nullptr;  // if it knows what has been written

  // At most one of these is set, and dynamic shared memory has none.
  const backend::Inspection::Argument* argument = nullptr;
  const cupola_host::SharedArray* shared_array = nullptr;
  const CheckedModule::Variable* variable = nullptr;
};

// Why an access is not allowed.
struct Trespass {
  std::string memory;
  std::string explanation;
  bool is_wild = false;  // it is near nothing, so that a GPU would fault
  bool is_released = false;
};

// The global memory that one launch may use: its slices, its module's variables, and each allocation that it
// has seen a pointer to, in its parameters or in memory. So a stray index is caught wherever else it lands.
class GlobalRegions : Immovable {
 public:
  GlobalRegions(const backend::Launch& launch, const CheckedModule& module);

  std::optional<Region> find(backend::Address address, size_t size);
  Trespass explain(backend::Address address, size_t size, bool is_write);

  bool might_be_pointer(uint64_t word) const { return ledger_.might_hold(word); }
  // Returns the allocation that it points to, or null.
  const Allocation* note_pointer(uint64_t word);

  // Tells the ledger what the launch has written in a page.
  void commit(backend::Address start, const Uses& uses);
  bool needs_commits() const { return !used_.empty(); }

 private:
  Allocation* keep(std::shared_ptr<Allocation> allocation);
  Region region_of(Allocation& allocation) const;

  const std::vector<backend::Inspection::Argument>& arguments_;
  const CheckedModule& module_;
  Ledger& ledger_;
  // An argument points outside all memory, as one that is offset for its indices does. So it may lead
  // anywhere.
  bool reaches_all_ = false;

  std::mutex mutex_;
  std::set<std::shared_ptr<Allocation>> kept_;
  std::unordered_set<const Allocation*> reached_;
  std::map<backend::Address, Allocation*> used_;  // by their ends, those that are not all written
};

// The shared memory of the OS thread that makes this, and the module's and the runner's own data.
class BlockRegions {
 public:
  BlockRegions(const CheckedModule& module, const cupola_host::Block& block, SharedLibrary::Range runner);

  std::optional<Region> find(backend::Address address, size_t size) const;
  // Nothing if the address is not near shared memory.
  std::optional<Trespass> explain(backend::Address address, size_t size) const;

 private:
  const Region* array_near(backend::Address address) const;

  std::vector<Region> arrays_;  // sorted
  Region dynamic_;
  std::vector<Region> internal_;
};

}  // namespace cupola::host::checker
