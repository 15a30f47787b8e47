#include "backend/host/checker/regions.h"

#include <algorithm>
#include <cstring>

#include "backend/host/limits.h"
#include "base/process.h"
#include "base/text.h"
#include "params/cpp_names.h"
#include "params/param.h"

namespace cupola::host::checker {

using backend::Address;

namespace {

constexpr Address kNearNull = 64 << 10;

// Rounded down, so that the byte before an array is in its element -1.
int64_t index_of(int64_t offset, size_t element_size) {
  const auto size = static_cast<int64_t>(element_size);
  return offset >= 0 ? offset / size : -((size - 1 - offset) / size);
}

size_t distance_between(const Region& region, Address address) {
  return address < region.begin ? region.begin - address : address - std::min(address, region.end);
}

size_t element_size_of(const Region& region, size_t access_size) {
  return region.argument != nullptr && region.argument->element_size != 0 ? region.argument->element_size
                                                                          : access_size;
}

Trespass outside(const Region& region, Address address, size_t size) {
  const size_t element_size = element_size_of(region, size);
  // Of a wide access that starts inside, the part that is at fault.
  const Address first_outside = address < region.begin ? address : std::max(address, region.end);
  const size_t bytes = region.end - region.begin;
  const bool in_elements =
      region.argument != nullptr && region.argument->address == region.begin && bytes % element_size == 0;
  return {region.name_at(first_outside, size),
          concat("it is ", address < region.begin ? "before the start" : "past the end", " of ",
                 in_elements ? count_of(bytes / element_size, "element") : count_of(bytes, "byte"))};
}

Region slice_region(const backend::Inspection::Argument& argument) {
  return {Region::Space::global, argument.address, argument.address + argument.size.value_or(0), nullptr,
          &argument};
}

}  // namespace

std::string Region::name_at(Address address, size_t size) const {
  auto offset = static_cast<int64_t>(address - (argument != nullptr ? argument->address : begin));
  const int64_t index = index_of(offset, element_size_of(*this, size));
  if (argument != nullptr) return concat("element ", index, " of ", argument->name);
  if (variable != nullptr) {
    const std::string name = demangle(variable->symbol).value_or(variable->symbol);
    return concat("global `", without_scope(name), end - begin > size ? concat('[', index, ']') : "", '`');
  }
  if (shared_array != nullptr) {
    std::string name = shared_array->name;
    for (const size_t stride : shared_array->strides) {
      if (stride == 0) break;
      name += concat('[', index_of(offset, stride), ']');
      offset -= index_of(offset, stride) * static_cast<int64_t>(stride);
    }
    return concat("shared `", name, '`');
  }
  if (space == Space::shared) return concat("element ", index, " of dynamic shared memory");
  return concat("byte ", offset, " of an allocation of ", count_of(end - begin, "byte"));
}

GlobalRegions::GlobalRegions(const backend::Launch& launch, const CheckedModule& module)
    : arguments_(launch.inspection->arguments), module_(module), ledger_(per_process<Ledger>()) {
  std::multiset<Address> slices;
  for (const auto& argument : arguments_) {
    if (argument.size) {
      slices.insert(argument.address);
    } else if (argument.address >= kNearNull && !module.holds(argument.address)) {
      reaches_all_ |= ledger_.find(argument.address, Ledger::kReach) == nullptr;
    }
  }
  for (size_t offset = 0; offset + sizeof(Address) <= launch.params.size(); offset += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, &launch.params[offset], sizeof word);
    if (slices.extract(word).empty() && might_be_pointer(word)) note_pointer(word);
  }
}

Allocation* GlobalRegions::keep(std::shared_ptr<Allocation> allocation) {
  return kept_.insert(std::move(allocation)).first->get();
}

const Allocation* GlobalRegions::note_pointer(uint64_t word) {
  auto allocation = ledger_.find(word, Ledger::kReach);
  if (allocation == nullptr) return nullptr;
  const std::scoped_lock lock(mutex_);
  return *reached_.insert(keep(std::move(allocation))).first;
}

Region GlobalRegions::region_of(Allocation& allocation) const {
  const auto argument =
      std::ranges::find_if(arguments_, [&](const auto& each) { return allocation.holds(each.address, 0); });
  return {Region::Space::global, allocation.begin, allocation.end, &allocation,
          argument != arguments_.end() ? &*argument : nullptr};
}

std::optional<Region> GlobalRegions::find(Address address, size_t size) {
  std::optional<Region> region;
  for (const auto& argument : arguments_) {
    if (!region && slice_region(argument).holds(address, size)) region = slice_region(argument);
  }
  if (!region && module_.holds(address)) {
    const CheckedModule::Variable* variable = module_.variable_at(address);
    // What has no symbol is a string or a constant.
    if (variable == nullptr) return Region{Region::Space::internal, address, address + size};
    region = {
        .space = Region::Space::global, .begin = variable->begin, .end = variable->end, .variable = variable};
    return region->holds(address, size) ? region : std::nullopt;
  }

  auto found = ledger_.find(address);
  if (found == nullptr || found->is_released || !found->holds(address, size)) return region;
  const std::scoped_lock lock(mutex_);
  Allocation* allocation = keep(std::move(found));
  if (!region) {
    // A pointer from a kernel's malloc may also have come through shared memory or a shuffle.
    if (!reaches_all_ && !reached_.contains(allocation) && allocation->origin != Allocation::Origin::kernel)
      return std::nullopt;
    region = region_of(*allocation);
  }
  region->allocation = allocation->is_all_written() ? nullptr : used_[allocation->end] = allocation;
  return region;
}

Trespass GlobalRegions::explain(Address address, size_t size, bool is_write) {
  if (address < kNearNull) return {concat("address ", to_hex(address)), "it is through a null pointer", true};
  if (const CheckedModule::Variable* variable = module_.variable_at(address)) {
    return outside({.space = Region::Space::global,
                    .begin = variable->begin,
                    .end = variable->end,
                    .variable = variable},
                   address, size);
  }

  const std::shared_ptr<Allocation> near = ledger_.find(address, Ledger::kReach);
  const bool is_inside = near != nullptr && near->holds(address, 1);
  std::optional<Region> nearest;
  const auto consider = [&](const Region& region) {
    if (!nearest || distance_between(region, address) < distance_between(*nearest, address)) nearest = region;
  };
  std::vector<std::shared_ptr<Allocation>> pointed_to;
  for (const auto& argument : arguments_) {
    if (is_write && argument.is_read_only) continue;
    if (argument.size) {
      consider(slice_region(argument));
    } else if (auto allocation = ledger_.find(argument.address);
               allocation != nullptr && !allocation->is_released) {
      consider(region_of(*pointed_to.emplace_back(std::move(allocation))));
    }
  }
  const std::scoped_lock lock(mutex_);
  if (near != nullptr && (reached_.contains(near.get()) || near->origin == Allocation::Origin::kernel)) {
    if (near->is_released)
      return {region_of(*near).name_at(address, size), "that memory has been released", false, true};
    return outside(region_of(*near), address, size);
  }
  if (nearest && distance_between(*nearest, address) <= Ledger::kReach)
    return outside(*nearest, address, size);

  // Addresses differ from run to run, and so does which argument is nearest to a far one. The report has
  // neither.
  const std::string_view memory = "memory that none of the kernel's arguments leads to";
  if (!is_inside)
    return {std::string(memory),
            "it is in no buffer: is an index far out of bounds, or is this a pointer to the host's memory?",
            true};
  return {std::string(memory),
          near->is_released ? "that memory has been released"
                            : "it is in another buffer: is an index far out of bounds?",
          false, near->is_released};
}

void GlobalRegions::commit(Address start, const Uses& uses) {
  for (auto next = used_.upper_bound(start); next != used_.end() && next->second->begin < start + kPageSize;
       ++next) {
    for (size_t word = 0; word < uses.written.words.size(); ++word) {
      const uint64_t bytes = uses.written.words[word] | uses.updated.words[word];
      if (bytes != 0) next->second->mark_written(start + 64 * word, bytes);
    }
  }
}

BlockRegions::BlockRegions(const CheckedModule& module, const cupola_host::Block& block,
                           SharedLibrary::Range runner) {
  for (const cupola_host::SharedArray* array : module.shared_arrays()) {
    const auto begin = reinterpret_cast<uintptr_t>(array->locate());
    arrays_.push_back(
        {.space = Region::Space::shared, .begin = begin, .end = begin + array->size, .shared_array = array});
  }
  std::ranges::sort(arrays_, {}, &Region::begin);
  const Address dynamic = backend::address_of(block.dynamic_shared);
  dynamic_ = {Region::Space::shared, dynamic, dynamic + block.dynamic_shared_bytes};
  for (const auto& [start, size] :
       {module.thread_storage(), runner, {backend::address_of(block.params), kMaxParamBytes}})
    internal_.push_back({Region::Space::internal, start, start + size});
}

// Each gap belongs half to the array before it, and half to the one after.
const Region* BlockRegions::array_near(Address address) const {
  const auto next = std::ranges::upper_bound(arrays_, address + kSharedArrayGap / 2, {}, &Region::begin);
  if (next == arrays_.begin()) return nullptr;
  return distance_between(*std::prev(next), address) <= kSharedArrayGap / 2 ? &*std::prev(next) : nullptr;
}

std::optional<Region> BlockRegions::find(Address address, size_t size) const {
  if (const Region* array = array_near(address); array != nullptr && internal_[0].holds(address, 0))
    return array->holds(address, size) ? std::optional(*array) : std::nullopt;
  if (dynamic_.holds(address, size)) return dynamic_;
  const auto is_there = [&](const Region& region) { return region.holds(address, size); };
  // The thread-local variables have arrays among them, so only these very bytes are known to be no array's.
  if (is_there(internal_[0])) return Region{Region::Space::internal, address, address + size};
  const auto found = std::ranges::find_if(internal_, is_there);
  return found != internal_.end() ? std::optional(*found) : std::nullopt;
}

std::optional<Trespass> BlockRegions::explain(Address address, size_t size) const {
  if (per_process<Ledger>().find(address) != nullptr && !internal_[0].holds(address, 0) &&
      address - dynamic_.begin >= kMaxSharedBytes)
    return std::nullopt;  // the C library may have put a buffer just after the last array
  if (const Region* array = array_near(address)) return outside(*array, address, size);
  if (address + kSharedArrayGap < dynamic_.begin ||
      address >= dynamic_.begin + kMaxSharedBytes + kSharedArrayGap)
    return std::nullopt;
  Trespass trespass = outside(dynamic_, address, size);
  trespass.explanation += ", which is what the launch asked for";
  return trespass;
}

}  // namespace cupola::host::checker
