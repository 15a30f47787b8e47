// Where each access lands: whether the kernel may go there, and whether anything has been written there.
#include <algorithm>
#include <cstring>

#include "backend/host/checker/block_checker.h"

namespace cupola::host::checker {

using backend::Address;
using cupola_host::Access;
using cupola_host::Atomic;

namespace {

// Of an atomic's value, as much as tells a lock's states apart.
uint64_t value_at(Address address, size_t size) {
  uint64_t value = 0;
  std::memcpy(&value, backend::pointer_to(address), std::min(size, sizeof value));
  return value;
}

bool stores(Access access) { return access == Access::store || access == Access::volatile_store; }

// The checker takes locks, which a crash would leave locked. So a stack that is nearly used up overflows
// first.
[[gnu::no_sanitize("address", "thread")]] void overflow_if_deep() {
  constexpr ptrdiff_t kStackNeeded = 32 << 10;
  const auto* frame = static_cast<const volatile char*>(__builtin_frame_address(0));
  if (reinterpret_cast<uintptr_t>(frame) % cupola_host::kStackSpan < cupola_host::kStackSpan / 8)
      [[maybe_unused]]
    const char byte = frame[-kStackNeeded];
}

}  // namespace

[[gnu::noinline]] void BlockChecker::access_hook(cupola_host::Block* block, const void* address,
                                                 unsigned long size, Access access,
                                                 const void* code) noexcept {
  overflow_if_deep();
  hook(block, [&](BlockChecker& self) { self.access(backend::address_of(address), size, access, code); });
}

// Nearly all accesses are plain, go where the last one from their line went, and race with nothing. This does
// for those what `access` would, in a tenth of the time.
template <size_t Size, bool Stores, bool IsTrial>
void BlockChecker::plain_hook(cupola_host::Block* block, const void* pointer, const void* code) noexcept {
  BlockChecker& self = of(block);
  const Address address = backend::address_of(pointer);
  const Route& route = self.route_for(code);
  if (!Stores && route.is_shared && self.settled_.has<Size>(address, block->running_thread / kWarpSize))
      [[likely]] {
    return;
  }
  if (route.code == code && address >= route.begin && address + (Size - 1) < route.end && address % Size == 0)
      [[likely]] {
    if (route.chunk == nullptr) return;
    Page* page = route.chunk->find(address);
    if (page != nullptr && page->shift == std::countr_zero(Size)) [[likely]] {
      constexpr auto kInShared = Stores ? quick_store<Size, true, true> : quick_load<Size, true, true>;
      constexpr auto kInGlobal =
          Stores ? quick_store<Size, false, IsTrial> : quick_load<Size, false, IsTrial>;
      return route.is_shared ? kInShared(self, address, route, *page)
                             : kInGlobal(self, address, route, *page);
    }
  }
  access_hook(block, pointer, Size, Stores ? Access::store : Access::load, code);
}

template <bool IsTrial>
cupola_host::Checks::Plain BlockChecker::plain_hooks() {
  return {{plain_hook<1, false, IsTrial>, plain_hook<2, false, IsTrial>, plain_hook<4, false, IsTrial>,
           plain_hook<8, false, IsTrial>, plain_hook<16, false, IsTrial>},
          {plain_hook<1, true, IsTrial>, plain_hook<2, true, IsTrial>, plain_hook<4, true, IsTrial>,
           plain_hook<8, true, IsTrial>, plain_hook<16, true, IsTrial>}};
}

cupola_host::Checks::Plain BlockChecker::plain_hooks(bool is_trial) {
  return is_trial ? plain_hooks<true>() : plain_hooks<false>();
}

// These two stay apart from their caller, and give up by a tail call, so that none of them has to save
// registers.
template <size_t Size, bool IsShared, bool IsPrivate>
[[gnu::noinline]] void BlockChecker::quick_load(BlockChecker& self, Address address, const Route& route,
                                                Page& page) noexcept {
  const auto give_up = [&] {
    access_hook(&self.block_, backend::pointer_to(address), Size, Access::load, route.code);
  };
  const BlockOrder& order = self.order_;
  Cell& cell = page.cells[address % kPageSize / Size];
  const unsigned me = self.thread();
  auto& [one, other] = cell.others;
  if (!order.clearly_precedes(cell.write, me, IsPrivate) || ((one | other) & 1) != 0) return give_up();
  if (IsShared) {
    if (!order.is_since_start(cell.write)) return give_up();
  } else {
    if (route.allocation != nullptr && !page.uses.written.has(address) &&
        !route.allocation->was_written(address))
      return give_up();
    for (size_t offset = 0; offset + sizeof(Address) <= Size; offset += sizeof(Address)) {
      if (self.run_.regions.might_be_pointer(value_at(address + offset, sizeof(Address)))) return give_up();
    }
    page.uses.read.add(address, Size);
  }

  if (order.clearly_precedes(one, me, IsPrivate)) {
    one = stamp_at(order.now(), me, route.site, Kind::read);
    return;
  }
  if (!order.is_recent(one, me, IsPrivate)) return give_up();
  if (!order.clearly_precedes(other, me, IsPrivate)) {
    if (!order.is_recent(other, me, IsPrivate) || kind_of(other) != Kind::read) return give_up();
    const unsigned warp = thread_of(one) / kWarpSize;
    const bool spans_warps = warp != thread_of(other) / kWarpSize;
    if (spans_warps || warp == me / kWarpSize) {
      // With two different readers, no store can take the quick path, and the other path clears this.
      if (IsShared && order.is_before_barrier(cell.write) && thread_of(one) != thread_of(other))
        self.settled_.add<Size>(
            address, spans_warps && !order.has_warp_syncs() ? SettledReads::kEveryWarp : me / kWarpSize);
      return;
    }
  }
  other = stamp_at(order.now(), me, route.site, Kind::read);
}

template <size_t Size, bool IsShared, bool IsPrivate>
[[gnu::noinline]] void BlockChecker::quick_store(BlockChecker& self, Address address, const Route& route,
                                                 Page& page) noexcept {
  Cell& cell = page.cells[address % kPageSize / Size];
  const unsigned me = self.thread();
  const auto is_behind = [&](Stamp earlier) { return self.order_.clearly_precedes(earlier, me, IsPrivate); };
  const bool needs_saving =
      !IsShared && IsPrivate && (address < page.saved_begin || address + Size > page.saved_end);
  if (!is_behind(cell.write) || !is_behind(cell.others[0]) || !is_behind(cell.others[1]) || needs_saving ||
      kind_of(cell.others[1]) == Kind::unfinished_copy || !self.doubtful_stores_.empty())
    return access_hook(&self.block_, backend::pointer_to(address), Size, Access::store, route.code);
  if (!IsShared) page.uses.written.add(address, Size);
  cell = {stamp_at(self.order_.now(), me, route.site, Kind::write)};
}

void BlockChecker::access(Address address, size_t size, Access access, const void* code) {
  if (stores(access)) {
    settle_stores();
    settled_.clear();
  }
  Route& route = route_for(code);
  if (route.code != code) route = {.code = code, .site = run_.evidence.site_of({backend::address_of(code)})};
  for (size_t part = 0; size > 0; address += part, size -= part) {
    if (address < route.begin || address >= route.end || size > route.end - address)
      find_route(route, address, size, stores(access) ? Kind::write : Kind::read);
    part = std::min(size, route.end - address);
    if (route.chunk != nullptr) access_within(route, address, part, access);
  }
}

BlockChecker::Route& BlockChecker::route_for(Site site) {
  // No code is at a site's number, so it can stand for one.
  const void* code = backend::pointer_to(4 * Address{site} + 1);
  Route& route = route_for(code);
  if (route.code != code) route = {.code = code, .site = site};
  return route;
}

void BlockChecker::find_route(Route& route, Address address, size_t size, Kind kind) {
  const std::optional<Region> region = region_at(address, size);
  if (!region) report_trespass(address, size, stamp(route.site), action_of(kind));
  if (region->shared_array != nullptr) count_shared_array(*region->shared_array, stamp(route.site));
  const Address chunk_start = address - address % kChunkSize;
  route.begin = std::max(region->begin, chunk_start);
  route.end = std::min(region->end, chunk_start + kChunkSize);
  route.is_shared = region->space == Region::Space::shared;
  route.allocation = region->allocation;
  route.chunk = region->space == Region::Space::internal
                    ? nullptr
                    : &(route.is_shared ? shared_shadow_ : global_shadow_).chunk(address);
}

std::optional<Region> BlockChecker::region_at(Address address, size_t size) {
  if (!regions_) regions_.emplace(run_.kernel.module, block_, runner_.own_data());
  if (auto region = regions_->find(address, size)) return region;
  return run_.regions.find(address, size);
}

std::string BlockChecker::name_of(Address address, size_t size) {
  const std::optional<Region> region = region_at(address, 1);
  return region && region->space != Region::Space::internal ? region->name_at(address, size)
                                                            : "unknown memory";
}

void BlockChecker::report_trespass(Address address, size_t size, Stamp stamp, std::string_view action) {
  need_turns();
  const std::optional<Trespass> near_shared = regions_ ? regions_->explain(address, size) : std::nullopt;
  const Trespass trespass = near_shared ? *near_shared
                            : runner_.has_stack_at(address)
                                ? Trespass{"local memory", "it is outside this thread's own variables"}
                                : run_.regions.explain(address, size, action != "read" && action != "access");
  report_and_stop(
      {.kind = CUPOLA_FINDING_BAD_ACCESS,
       .summary = concat(trespass.is_released ? "stale " : "out-of-bounds ", action, " of ", trespass.memory),
       .memory = trespass.memory,
       .advice = trespass.explanation,
       .fault = trespass.is_wild ? std::optional(backend::FaultKind::bad_address) : std::nullopt},
      {{std::string(action), stamp}});
}

void BlockChecker::count_shared_array(const cupola_host::SharedArray& array, Stamp stamp) {
  if (!shared_arrays_used_.insert(&array).second) return;
  static_shared_bytes_ += array.size;
  const bool is_static = static_shared_bytes_ > kMaxStaticSharedBytes;
  const size_t bytes = static_shared_bytes_ + (is_static ? 0 : block_.dynamic_shared_bytes);
  const size_t limit = is_static ? kMaxStaticSharedBytes : kMaxSharedBytes;
  if (bytes <= limit || !run_.evidence.is_new(kSharedLimit, 0)) return;
  report({.kind = CUPOLA_FINDING_LIMIT,
          .summary = concat("with `", array.name, "`, it uses ", bytes, " bytes of ",
                            is_static ? "static " : "", "shared memory, and a GPU allows ", limit),
          .memory = concat("shared `", array.name, '`'),
          .advice = is_static ? "a kernel can have more only as dynamic shared memory" : ""},
         {{"access", stamp}});
}

void BlockChecker::prepare_write(const Route& route, Page& page, const Piece& piece) {
  if (!is_trial_ || route.is_shared ||
      (piece.address >= page.saved_begin && piece.address + piece.size <= page.saved_end))
    return;
  page.saved_begin = std::max(route.begin, page_start(piece.address));
  page.saved_end = std::min(route.end, page_start(piece.address) + kPageSize);
  footprints_.save(page.saved_begin, page.saved_end);
}

// The bytes must also still hold what new memory does, since the host may write some memory unseen.
inline bool BlockChecker::is_unwritten(const Route& route, const Page& page, const Cell& cell,
                                       const Piece& piece) const {
  if (route.is_shared) return cell.write == 0 || !order_.is_of_this_block(cell.write);
  if (route.allocation == nullptr || page.uses.written.has(piece.address) ||
      page.uses.updated.has(piece.address))
    return false;
  for (Address at = piece.address; at < piece.address + piece.size; ++at) {
    if (static_cast<uint8_t>(*backend::pointer_to(at)) != route.allocation->fill ||
        route.allocation->was_written(at))
      return false;
  }
  return true;
}

void BlockChecker::access_within(const Route& route, Address address, size_t size, Access access) {
  const bool is_volatile = access == Access::volatile_load || access == Access::volatile_store;
  if (stores(access)) {
    Kind kind = Kind::write;
    if (is_volatile) {
      if (!route.is_shared) need_turns();
      // In shared memory, `volatile` with no fence counts on a lockstep that GPUs no longer keep.
      kind = order_.has_fresh_fence(thread()) ? Kind::flag_write
             : route.is_shared                ? Kind::write
                                              : Kind::volatile_write;
    }
    const Stamp now = stamp(route.site, kind);
    for_each_piece(route, address, size, [&](Page& page, Cell& cell, const Piece& piece) {
      prepare_write(route, page, piece);
      page.uses.written.add(piece.address, piece.size);
      record(cell, piece, now);
    });
    if (kind == Kind::volatile_write) order_.tick();  // so that the thread's next write shows as later
    if (is_strong(kind))
      order_.release(thread(), {address, route.is_shared, false, kind == Kind::flag_write});
    return;
  }

  const StrongAccess strong{address, route.is_shared, false};
  Kind kind = Kind::read;
  if (is_volatile) {
    kind = polls(address, route.site) ? Kind::atomic_read : Kind::volatile_read;
    order_.acquire(thread(), strong);
  }
  // A struct is read with its padding, so one written byte is enough.
  bool is_all_unwritten = true;
  const Stamp now = stamp(route.site, kind);
  for_each_piece(route, address, size, [&](Page& page, Cell& cell, const Piece& piece) {
    is_all_unwritten = is_all_unwritten && is_unwritten(route, page, cell, piece);
    page.uses.read.add(piece.address, piece.size);
    record(cell, piece, now);
    if (is_volatile) observe(cell, strong);
  });
  if (is_all_unwritten) report_unwritten(address, size, now);
  if (size >= sizeof(Address) && !route.is_shared) note_pointers(address, size);
}

void BlockChecker::report_unwritten(Address address, size_t size, Stamp stamp) {
  need_turns();
  if (!run_.evidence.is_new(kUnwritten, site_of(stamp))) return;
  const std::string memory = name_of(address, size);
  report({.kind = CUPOLA_FINDING_UNINITIALIZED_READ,
          .summary = "uninitialized read of " + memory,
          .memory = memory,
          .advice = "nothing has written it"},
         {{std::string(action_of(kind_of(stamp))), stamp}});
}

void BlockChecker::note_pointers(Address address, size_t size) {
  for (Address at = address + -address % sizeof(Address); at + sizeof(Address) <= address + size;
       at += sizeof(Address)) {
    const uint64_t word = value_at(at, sizeof(Address));
    if (!run_.regions.might_be_pointer(word) ||
        (last_pointed_to_ != nullptr && last_pointed_to_->holds(word, 1)))
      continue;
    last_pointed_to_ = run_.regions.note_pointer(word);
  }
}

// Whether the thread's last strong read was this same one, as in a loop that waits.
bool BlockChecker::polls(Address address, Site site) {
  Thread& own = state();
  const bool repeats = own.last_polled == address && own.last_polling_site == site;
  own.last_polled = address;
  own.last_polling_site = site;
  impatience_ += repeats ? 1024 : 1;
  return repeats;
}

void BlockChecker::before_atomic(Address address, size_t size, Atomic operation, cupola_host::Scope scope) {
  settle_stores();
  settled_.clear();
  const Site site = site_at(block_.frame);
  atomic_ = {address, size, operation, scope};
  Route& route = route_for(site);
  if (address % size != 0)
    undefined(cupola_host::Undefined::misaligned, static_cast<long>(address), "'atomic'");
  if (address < route.begin || address >= route.end || size > route.end - address) {
    if (runner_.has_stack_at(address)) return;  // libcu++ allows an atomic on a local variable
    find_route(route, address, size, Kind::atomic_write);
  }
  if (route.chunk == nullptr) return;
  if (scope == cupola_host::Scope::system && !route.is_shared) need_turns();  // the host may be using it too

  atomic_.route = route;
  atomic_.was_unwritten = true;
  for_each_piece(route, address, size, [&](Page& page, Cell& cell, const Piece& piece) {
    atomic_.was_unwritten = atomic_.was_unwritten && is_unwritten(route, page, cell, piece);
    if (operation != Atomic::load) prepare_write(route, page, piece);
    // To another block, an atomic of block scope is as a plain write.
    (scope == cupola_host::Scope::block ? page.uses.written : page.uses.updated)
        .add(piece.address, piece.size);
  });
  atomic_.before = value_at(address, size);
  if (size >= sizeof(Address) && !route.is_shared) note_pointers(address, size);
  if (atomic_.was_unwritten && operation != Atomic::exchange)
    report_unwritten(address, size, stamp(site, Kind::atomic_read));
}

void BlockChecker::after_atomic(bool changed) {
  const auto& [address, size, operation, scope, route, before, was_unwritten] = atomic_;
  if (route.chunk == nullptr) return;
  // One that changes nothing only reads, as in a wait for a lock.
  const bool is_write = changed || (was_unwritten && operation != Atomic::load);
  const bool is_narrow = scope == cupola_host::Scope::block && !route.is_shared;
  const Kind read = is_narrow ? Kind::block_atomic_read : Kind::atomic_read;
  const Kind write = is_narrow ? Kind::block_atomic_write : Kind::atomic_write;
  const StrongAccess strong{
      address, route.is_shared,        is_narrow, true, changed && operation == Atomic::compare_and_swap,
      before,  value_at(address, size)};

  if (!changed) polls(address, route.site);
  if (operation != Atomic::arrival) order_.acquire(thread(), strong);
  const Stamp now = stamp(route.site, is_write ? write : read);
  for_each_piece(route, address, size, [&](Page&, Cell& cell, const Piece& piece) {
    if (!is_trial_) observe(cell, strong);
    record(cell, piece, now);
  });
  if (is_write) state().last_updated = address;
  if (is_write || operation == Atomic::exchange) order_.release(thread(), strong);
}

}  // namespace cupola::host::checker
