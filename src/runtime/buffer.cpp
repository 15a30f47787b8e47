#include "runtime/buffer.h"

#include "runtime/checking/guards.h"
#include "runtime/checking/history.h"

namespace cupola {
namespace {

using backend::Address;
using backend::PlainMemory;

// Each owner is made before its memory is taken, so that nothing can fail in between.

struct PlainOwner : Immovable {
  PlainOwner(backend::Device& on, PlainMemory of_kind) : device(on), kind(of_kind) {}
  ~PlainOwner() {
    if (address != 0) device.free(kind, address);
  }

  backend::Device& device;
  PlainMemory kind;
  Address address = 0;
};

struct ForeignOwner : Immovable {
  explicit ForeignOwner(backend::Device& on) : device(on) {}
  ~ForeignOwner() {
    if (pinned != 0) device.unpin(pinned);
  }

  backend::Device& device;
  Address pinned = 0;
  ReleaseNotice notice;
};

struct PooledOwner : Immovable {
  PooledOwner(std::shared_ptr<backend::MemoryPool> from, Address at, size_t bytes)
      : pool(std::move(from)), address(at), size(bytes) {}
  ~PooledOwner() {
    quietly([&] { pool->free_now(address, size); });
  }

  std::shared_ptr<backend::MemoryPool> pool;
  Address address;
  size_t size;
};

}  // namespace

Buffer::Buffer(std::shared_ptr<Context> context, cupola_memory_kind kind, Type type, size_t count)
    : context_(std::move(context)),
      device_(context_->device()),
      kind_(kind),
      type_(type),
      count_(count),
      size_(type.bytes_for(count)) {}

std::shared_ptr<Buffer> Buffer::create(Stream& stream, cupola_memory_kind kind, Type type, size_t count) {
  std::shared_ptr<Buffer> buffer;
  try {
    buffer = allocate(stream, kind, type, count);
  } catch (const Error& error) {
    DeviceWatcher* arrays = stream.device().watcher();
    if (error.status() != CUPOLA_ERROR_OUT_OF_MEMORY || kind == CUPOLA_MEMORY_PINNED || arrays == nullptr ||
        stream.queue().captured_by_owner())
      throw;
    arrays->retry_allocation(stream, [&] { buffer = allocate(stream, kind, type, count); });
  }
  buffer->creator_ = stream.timeline()->id();
  return buffer;
}

std::shared_ptr<Buffer> Buffer::allocate(Stream& stream, cupola_memory_kind kind, Type type, size_t count) {
  if (kind < CUPOLA_MEMORY_POOL || kind > CUPOLA_MEMORY_PINNED) {
    fail(CUPOLA_ERROR_INVALID_VALUE, kind, " is not a kind of memory that can be allocated");
  }
  stream.device().require_usable();
  auto buffer = std::make_shared<Buffer>(stream.context(), kind, type, count);
  const size_t size = buffer->size_;
  if (size == 0) return buffer;

  if (stream.device().is_checking() && !stream.queue().captured_by_owner())
    buffer->guard_ = checking::kGuardBytes;
  const size_t guard = buffer->guard_;
  Allocator& allocator = stream.context()->allocator();
  if (kind == CUPOLA_MEMORY_POOL) {
    const auto [address, serial] = allocator.allocate_pooled(*stream.timeline(), size, 2 * guard);
    buffer->address_ = address + guard;
    buffer->allocation_serial_ = serial;
    buffer->home_ = stream.timeline();
  } else {
    const bool pinned = kind == CUPOLA_MEMORY_PINNED;
    auto owner = std::make_shared<PlainOwner>(stream.device().backend(),
                                              pinned ? PlainMemory::pinned : PlainMemory::device);
    owner->address =
        pinned ? allocator.allocate_pinned(size, 2 * guard) : allocator.allocate_plain(size, 2 * guard);
    buffer->address_ = owner->address + guard;
    buffer->owner_ = std::move(owner);
  }
  if (guard != 0) {
    buffer->note_use(stream);
    checking::prepare_guarded(stream.queue(), buffer->address_, size);
    buffer->track(checking::kFresh);
    if (kind == CUPOLA_MEMORY_PINNED) buffer->count_as_written();
  }
  return buffer;
}

std::shared_ptr<Buffer> Buffer::wrap(std::shared_ptr<Context> context, Address address, Type type,
                                     size_t count, bool pin) {
  context->device().require_usable();
  backend::Device& device = context->device().backend();
  auto buffer = std::make_shared<Buffer>(std::move(context),
                                         pin ? CUPOLA_MEMORY_PINNED : CUPOLA_MEMORY_FOREIGN, type, count);
  const size_t size = buffer->size_;
  if (address == 0 && size > 0) fail(CUPOLA_ERROR_INVALID_VALUE, "the memory is at a null pointer");
  if (!range_fits(address, size, UINT64_MAX))
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "the end of the memory overflows");
  if (!is_aligned(address, type.alignment())) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "the memory is misaligned for ", type.name(),
         ", which needs an alignment of ", type.alignment());
  }

  auto owner = std::make_shared<ForeignOwner>(device);
  if (size > 0 && pin) {
    device.pin(address, size);
    owner->pinned = address;
  } else if (size > 0) {
    device.check_foreign_memory(address, size);
  }
  buffer->address_ = address;
  buffer->owner_ = std::move(owner);
  buffer->track(std::nullopt);
  return buffer;
}

std::shared_ptr<Buffer> Buffer::view(std::shared_ptr<Context> context, std::shared_ptr<void> owner,
                                     Address address, Type type, size_t count, bool read_only) {
  auto buffer = std::make_shared<Buffer>(std::move(context), CUPOLA_MEMORY_FOREIGN, type, count);
  buffer->address_ = address;
  buffer->read_only_ = read_only;
  buffer->owner_ = std::move(owner);
  buffer->track(std::nullopt);
  return buffer;
}

std::shared_ptr<Buffer> Buffer::placeholder(std::shared_ptr<Context> context, Address address, size_t size) {
  auto buffer = std::make_shared<Buffer>(std::move(context), CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
  buffer->address_ = address;
  buffer->is_placeholder_ = true;
  return buffer;
}

void Buffer::track(std::optional<uint8_t> fill) {
  if (device_.is_checking() && size_ > 0) tracked_ = device_.backend().track(address_, size_, fill);
}

Buffer::~Buffer() {
  delete watcher();
  if (home_ != nullptr || (address_ != 0 && kind_ == CUPOLA_MEMORY_PLAIN)) {
    context_->allocator().note_released(size_, kind_ == CUPOLA_MEMORY_PLAIN);
  }
  auto& users = uses_.timelines();
  // A checked buffer is not kept as a spare block, so that a stale pointer to it does not lead to the next
  // one.
  const bool may_be_reused = users.empty() && tracked_ == nullptr;
  if (tracked_ != nullptr) device_.reclaimer().retire(users, std::move(tracked_));
  if (home_ != nullptr) {
    const Address block = address_ - guard_;
    const size_t block_size = size_ + 2 * guard_;
    if (may_be_reused && home_->free_in_order(block, block_size)) return;
    const auto& pool = context_->allocator().pool();
    const bool is_noted = quietly([&] {
      users.push_back(home_);
      owner_ = std::make_shared<PooledOwner>(pool, block, block_size);
    });
    if (!is_noted) {  // for want of memory, so the host waits instead
      home_->drain();
      for (const std::shared_ptr<Timeline>& user : users) user->drain();
      quietly([&] { pool->free_now(block, block_size); });
    }
  }
  if (owner_ != nullptr) device_.reclaimer().retire(users, std::move(owner_));
}

ReleaseNotice& Buffer::release_notice() { return static_cast<ForeignOwner*>(owner_.get())->notice; }

checking::History& Buffer::history() {
  if (history_ == nullptr) history_ = std::make_unique<checking::History>();
  return *history_;
}

cupola_slice Buffer::whole(Handle self) const {
  return {.buffer = self,
          .count = count_,
          .type = type_.id(),
          .flags = read_only_ ? uint32_t{CUPOLA_SLICE_READ_ONLY} : 0};
}

void* Buffer::host_pointer(const cupola_slice& slice) const {
  if (kind_ != CUPOLA_MEMORY_PINNED) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "only pinned memory has a host pointer; download this slice instead");
  }
  return backend::pointer_to(locate(slice));
}

void Buffer::refuse_slice(const cupola_slice& slice) const {
  const Type type(slice.type);
  const std::string what =
      concat("a slice of ", slice.count, ' ', type.name(), " at byte ", slice.byte_offset);
  if (range_fits(slice.byte_offset, size_in_bytes(slice), size_)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, what, " is misaligned: it needs an alignment of ", type.alignment());
  }
  fail(CUPOLA_ERROR_OUT_OF_RANGE, what, " does not fit in its buffer of ", count_of(size_, "byte"));
}

void Buffer::check_unusual_use(const Device& device, cupola_access access, std::string_view user) const {
  if (&device != &device_ && !context_->is_shared_with(device))
    device.refuse_other(device_, "the buffer", user);
  if (read_only_ && access == CUPOLA_ACCESS_WRITE)
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "the buffer is a const variable, and cannot be written");
}

}  // namespace cupola
