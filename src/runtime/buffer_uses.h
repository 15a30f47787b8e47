#pragma once

#include <boost/container/small_vector.hpp>

#include "params/marshal.h"
#include "runtime/buffer.h"
#include "runtime/tensor_map.h"

namespace cupola {

// The buffers of one call. They are checked and pinned one by one, and touched only once the whole call is
// known to be good.
class BufferUses final : public SliceResolver, Immovable {
 public:
  // With no device, a buffer of any device passes.
  explicit BufferUses(const Device* device, std::string_view user = "the stream")
      : device_(device), user_(user) {}
  // Pending arrays are evaluated on `stream`.
  explicit BufferUses(Stream& stream) : device_(&stream.device()), user_("the stream"), stream_(&stream) {}

  uint64_t resolve(const cupola_slice& slice, cupola_access access) override {
    Pinned<Buffer> buffer = lookup<Buffer>(slice.buffer);
    check(*buffer, access);
    const backend::Address address = buffer->locate(slice);
    uses_.push_back({std::move(buffer), access});
    return address;
  }

  ResolvedArray resolve(cupola_array handle, cupola_access access) override {
    auto [buffer, array] = lookup<ArrayArgument>(handle)->place(stream_);
    if (array.read_only) access = CUPOLA_ACCESS_READ;
    check(*buffer, access);
    shared_uses_.push_back({std::move(buffer), access});
    return array;
  }

  TensorMapBytes resolve(cupola_tensor_map handle) override {
    Pinned<TensorMap> map = lookup<TensorMap>(handle);
    check(*map->memory().buffer, map->memory().access);
    return maps_.emplace_back(std::move(map))->bytes();
  }

  // The device of the slice that was resolved last.
  Device& latest_device() const { return uses_.back().buffer->device(); }

  void access(Stream& stream) const {
    for (const Use& use : uses_) use.buffer->access(stream, use.access);
    for (const HeldBuffer& use : shared_uses_) use.buffer->access(stream, use.access);
    for (const Pinned<TensorMap>& map : maps_) map->memory().buffer->access(stream, map->memory().access);
  }

  std::vector<HeldBuffer> hold() const {
    std::vector<HeldBuffer> held(shared_uses_.begin(), shared_uses_.end());
    for (const Use& use : uses_) held.push_back({use.buffer.share(), use.access});
    for (const Pinned<TensorMap>& map : maps_) held.push_back(map->memory());
    return held;
  }

 private:
  struct Use {
    Pinned<Buffer> buffer;
    cupola_access access;
  };

  void check(const Buffer& buffer, cupola_access access) const {
    buffer.check_use(device_ != nullptr ? *device_ : buffer.device(), access, user_);
  }

  const Device* device_;
  std::string_view user_;
  Stream* stream_ = nullptr;
  boost::container::small_vector<Pinned<TensorMap>, 4> maps_;
  boost::container::small_vector<HeldBuffer, 16> shared_uses_;  // of arrays
  boost::container::small_vector<Use, 32> uses_;
};

}  // namespace cupola
