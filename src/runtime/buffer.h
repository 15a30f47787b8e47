#pragma once

#include <cupola/slice.h>

#include "params/slice.h"
#include "runtime/array_hooks.h"
#include "runtime/stream.h"
#include "runtime/stream_uses.h"

namespace cupola {
namespace checking {
class History;
}

class Buffer : Immovable {
 public:
  using Handle = cupola_buffer;
  static constexpr HandleKind kHandleKind = HandleKind::buffer;

  // If memory is short, it has pending array work give back what it can, and tries again.
  static std::shared_ptr<Buffer> create(Stream& stream, cupola_memory_kind kind, Type type, size_t count);
  // The same with one try, for the arrays' own work.
  static std::shared_ptr<Buffer> allocate(Stream& stream, cupola_memory_kind kind, Type type, size_t count);

  // Over memory that is not Cupola's. With `pin`, it is host memory that the buffer pins.
  static std::shared_ptr<Buffer> wrap(std::shared_ptr<Context> context, backend::Address address, Type type,
                                      size_t count, bool pin);
  // Over memory that `owner` keeps valid.
  static std::shared_ptr<Buffer> view(std::shared_ptr<Context> context, std::shared_ptr<void> owner,
                                      backend::Address address, Type type, size_t count, bool read_only);
  // Like pool memory, but with nothing at its address. Whoever records work on it must move that elsewhere.
  static std::shared_ptr<Buffer> placeholder(std::shared_ptr<Context> context, backend::Address address,
                                             size_t size);

  Buffer(std::shared_ptr<Context> context, cupola_memory_kind kind, Type type, size_t count);
  ~Buffer();

  // For a buffer that `wrap` made.
  ReleaseNotice& release_notice();

  const std::shared_ptr<Context>& context() const { return context_; }
  Device& device() const { return device_; }
  cupola_buffer_info info() const {
    return {.count = count_, .size = size_, .type = type_.id(), .memory = kind_};
  }
  backend::Address address() const { return address_; }
  bool is_placeholder() const { return is_placeholder_; }
  bool was_created_on(const Stream& stream) const { return creator_ == stream.timeline()->id(); }
  cupola_slice whole(Handle self) const;

  // Fails unless `slice` is well formed and lies within this buffer.
  backend::Address locate(const cupola_slice& slice) const {
    const uint64_t size = size_in_bytes(slice);
    const backend::Address address = address_ + slice.byte_offset;
    if (!range_fits(slice.byte_offset, size, size_) || !is_aligned(address, Type(slice.type).alignment()))
        [[unlikely]] {
      refuse_slice(slice);
    }
    return address;
  }
  void* host_pointer(const cupola_slice& slice) const;

  // Fails unless work on `device` may use the buffer so. `user` is what that work belongs to.
  void check_use(const Device& device, cupola_access access, std::string_view user = "the stream") const {
    if (&device != &device_ || (read_only_ && access == CUPOLA_ACCESS_WRITE)) [[unlikely]] {
      check_unusual_use(device, access, user);
    }
  }

  // Every use of a buffer comes through here, after check_use and just before the work is queued. It lets
  // arrays over the buffer catch up, and then notes the use.
  void access(Stream& stream, cupola_access access) {
    if (BufferWatcher* arrays = watcher()) arrays->before_use(stream, access);
    note_use(stream);
  }

  // As `access`, for a replay of `capture`'s graph.
  BufferWatcher::State access_in_replay(Stream& stream, cupola_access access, const Capture& capture) {
    BufferWatcher::State state;
    if (BufferWatcher* arrays = watcher()) state = arrays->before_replay(stream, access, capture);
    note_use(stream);
    return state;
  }

  bool has_guards() const { return guard_ != 0; }
  // Tells the host's checker that each byte now holds `fill`, and has not been written.
  void count_as_unwritten(uint8_t fill) { track(fill); }
  // For work whose writes that checker does not see.
  void count_as_written() {
    if (tracked_ != nullptr) tracked_->count_as_written();
  }
  // Under the checking mode's mutex.
  checking::History& history();

  // Null until an array is made over the buffer. It is set once, and destroyed with the buffer.
  BufferWatcher* watcher() const { return watcher_.load(std::memory_order_acquire); }
  void set_watcher(std::unique_ptr<BufferWatcher> watcher) {
    watcher_.store(watcher.release(), std::memory_order_release);
  }

  // Makes a first use on another stream wait for the allocation, and notes the stream for the release. Only
  // the watcher's own work skips `access`.
  void note_use(Stream& stream) {
    if (stream.timeline() == home_) return;
    uses_.note(stream.timeline(), [&] {
      if (home_ != nullptr) home_->order_after_allocation(allocation_serial_, stream.queue());
    });
  }

 private:
  void track(std::optional<uint8_t> fill);
  [[noreturn]] void refuse_slice(const cupola_slice& slice) const;
  void check_unusual_use(const Device& device, cupola_access access, std::string_view user) const;

  const std::shared_ptr<Context> context_;
  Device& device_;
  const cupola_memory_kind kind_;
  const Type type_;
  const size_t count_;
  const size_t size_;
  backend::Address address_ = 0;
  bool read_only_ = false;
  bool is_placeholder_ = false;
  std::optional<uint64_t> creator_;  // the timeline that `create` was called for
  std::atomic<BufferWatcher*> watcher_ = nullptr;

  // Pool memory is freed in its home stream's order if it can be; all other memory by destroying its owner.
  std::shared_ptr<Timeline> home_;
  uint64_t allocation_serial_ = 0;
  std::shared_ptr<void> owner_;
  StreamUses uses_;

  size_t guard_ = 0;  // the bytes that were allocated on each side
  std::unique_ptr<checking::History> history_;
  std::shared_ptr<backend::TrackedMemory> tracked_;
};

}  // namespace cupola
