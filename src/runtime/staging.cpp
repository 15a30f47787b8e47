#include "runtime/staging.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <numeric>

#include "base/copy.h"
#include "base/error.h"
#include "base/process.h"
#include "base/thread_pool.h"

namespace cupola {
namespace {

using backend::Address;

constexpr size_t kSmallestStaged = size_t{4} << 20;
constexpr size_t kSmallestPiece = size_t{1} << 20;
constexpr size_t kLargestPiece = size_t{2} << 20;
constexpr size_t kMaxThreads = 12;  // enough to fill PCIe 5
// A download of this size would not stay in the processor's caches anyway.
constexpr size_t kSmallestUncached = size_t{64} << 20;

}  // namespace

// One thread's two buffers: it works on one while the device works on the other.
class Staging::Lane : Immovable {
 public:
  struct Half {
    Address address = 0;
    std::unique_ptr<backend::Event> copied;
  };

  explicit Lane(backend::Device& device) : device_(device) {
    for (Half& half : halves_) half.copied = device.create_event(false);
    const auto memory = device.allocate(backend::PlainMemory::pinned, 2 * kLargestPiece);
    if (!memory) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "there is no pinned memory to be had");
    halves_[0].address = *memory;
    halves_[1].address = *memory + kLargestPiece;
  }

  ~Lane() {
    for (Half& half : halves_) quietly([&] { half.copied->synchronize(); });
    device_.free(backend::PlainMemory::pinned, halves_[0].address);
  }

  // Waits until the device is done with it.
  Half& next_half() {
    Half& half = halves_.at(turn_ ^= 1);
    half.copied->synchronize();
    return half;
  }

 private:
  backend::Device& device_;
  std::array<Half, 2> halves_;
  size_t turn_ = 0;
};

// Hands out a transfer's pieces, to any thread.
class Staging::Pieces {
 public:
  struct Piece {
    size_t offset;
    size_t size;
  };

  explicit Pieces(size_t total)
      : total_(total),
        step_(std::clamp<size_t>(align_up(total / (4 * kMaxThreads), 4096), kSmallestPiece, kLargestPiece)) {}

  size_t count() const { return divide_rounding_up(total_, step_); }
  bool all_taken() const { return next_ >= total_; }

  std::optional<Piece> take() {
    const size_t offset = next_.fetch_add(step_);
    if (offset >= total_) return std::nullopt;
    return Piece{offset, std::min(step_, total_ - offset)};
  }

 private:
  const size_t total_;
  const size_t step_;
  std::atomic<size_t> next_ = 0;
};

void Staging::upload(backend::Queue& queue, Address destination, std::span<const std::byte> source) {
  const auto move = [&](Lane& lane, Pieces& pieces) {
    while (const auto piece = pieces.take()) {
      Lane::Half& half = lane.next_half();
      copy_past_cache(backend::pointer_to(half.address), &source[piece->offset], piece->size);
      queue.submit(backend::Copy{destination + piece->offset, half.address, piece->size});
      queue.record(*half.copied);
    }
  };
  if (!gains(source.data(), source.size()) || !spread(source.size(), move)) {
    queue.upload(destination, source.data(), source.size());
  }
}

void Staging::upload(backend::Queue& queue, backend::Address destination, std::span<const std::byte> source,
                     Type type) {
  if (type.id() != CUPOLA_BOOL ||
      std::reduce(source.begin(), source.end(), std::byte{}, std::bit_or()) <= std::byte{1})
    return upload(queue, destination, source);
  std::vector<std::byte> bools(source.size());
  std::ranges::transform(source, bools.begin(), [](std::byte each) { return std::min(each, std::byte{1}); });
  upload(queue, destination, bools);
}

void Staging::download(backend::Queue& queue, std::span<std::byte> destination, Address source) {
  const auto move = [&](Lane& lane, Pieces& pieces) {
    Lane::Half* arriving = nullptr;
    Pieces::Piece arriving_piece{};
    do {
      Lane::Half* half = nullptr;
      const auto piece = pieces.take();
      if (piece) {
        half = &lane.next_half();
        queue.submit(backend::Copy{half->address, source + piece->offset, piece->size});
        queue.record(*half->copied);
      }
      if (arriving != nullptr) {
        arriving->copied->synchronize();
        std::byte* to = &destination[arriving_piece.offset];
        const std::byte* from = backend::pointer_to(arriving->address);
        if (destination.size() < kSmallestUncached) {
          std::memcpy(to, from, arriving_piece.size);
        } else {
          copy_past_cache(to, from, arriving_piece.size);
        }
      }
      arriving = half;
      arriving_piece = piece.value_or(Pieces::Piece{});
    } while (arriving != nullptr);
  };
  if (!gains(destination.data(), destination.size()) || !spread(destination.size(), move)) {
    queue.download(destination.data(), source, destination.size());
  }
}

void Staging::trim() {
  std::vector<std::shared_ptr<Lane>> lanes;  // freed after the lock is dropped
  const std::scoped_lock lock(mutex_);
  lanes.swap(idle_lanes_);
}

bool Staging::gains(const void* host_memory, size_t size) {
  return size >= kSmallestStaged && device_.wants_staging(host_memory);
}

template <class Move>
bool Staging::spread(size_t size, const Move& move) {
  Pieces pieces(size);
  std::mutex failure_mutex;
  std::exception_ptr failure;
  per_process<ThreadPool>().share(std::min(kMaxThreads, pieces.count()) - 1, [&] {
    std::shared_ptr<Lane> lane;
    if (pieces.all_taken() || !quietly([&] { lane = take_lane(); })) return;
    try {
      move(*lane, pieces);
      put_back(std::move(lane));
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
  return pieces.all_taken();
}

// The lane that has been idle longest is the least likely to be waiting for another stream.
std::shared_ptr<Staging::Lane> Staging::take_lane() {
  std::unique_lock lock(mutex_);
  if (idle_lanes_.empty()) {
    lock.unlock();
    return std::make_shared<Lane>(device_);
  }
  std::shared_ptr<Lane> lane = std::move(idle_lanes_.front());
  idle_lanes_.erase(idle_lanes_.begin());
  return lane;
}

void Staging::put_back(std::shared_ptr<Lane> lane) {
  const std::scoped_lock lock(mutex_);
  idle_lanes_.push_back(std::move(lane));
}

}  // namespace cupola
