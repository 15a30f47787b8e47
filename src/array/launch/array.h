#pragma once

#include <set>

#include "array/graph/node.h"
#include "runtime/array_hooks.h"
#include "runtime/device.h"

namespace cupola::array {

// What an array and its views share. A write may give it another node.
struct Storage : Immovable {
  Storage(Device& on, std::shared_ptr<Node> first) : device(on), type(first->type), node(std::move(first)) {}
  ~Storage() { node->held = false; }

  Device& device;
  const Type type;
  // The Engine's lock guards the rest.
  std::shared_ptr<Node> node;
  // Of an argument under jit that a write may move: its first node, and while it is elsewhere, the stream.
  std::shared_ptr<Node> home;
  std::weak_ptr<Stream> away_on;
};

class Array final : public ArrayArgument {
 public:
  Array(std::shared_ptr<Storage> storage, Layout layout, bool read_only = false)
      : storage_(std::move(storage)), layout_(std::move(layout)), read_only_(read_only) {}
  ~Array() override;

  Storage& storage() const { return *storage_; }
  const Layout& layout() const { return layout_; }
  const Dims& shape() const { return layout_.shape; }
  Type type() const { return storage_->type; }
  bool is_read_only() const { return read_only_; }
  cupola_array_info info() const;

  std::shared_ptr<Array> view(Layout layout, bool read_only = false) const {
    return std::make_shared<Array>(storage_, std::move(layout), read_only_ || read_only);
  }

  std::shared_ptr<Array> reshape(Stream& stream, std::span<const int64_t> sizes, cupola_copy_mode copy) const;

  std::shared_ptr<Array> view_as(Stream& stream, Type other) const;

  Place place(Stream* stream) const override;
  // As `place`, for any strides. The address is that of the element at index 0.
  Place place_with_strides(Stream* stream) const;
  cupola_slice slice(Stream& stream);
  // The text lives as long as the array.
  const char* explain(Stream& stream);

 private:
  const std::shared_ptr<Storage> storage_;
  const Layout layout_;
  const bool read_only_;

  // Under the Engine's lock.
  cupola_buffer buffer_handle_ = nullptr;
  std::set<std::string> texts_;
};

}  // namespace cupola::array
