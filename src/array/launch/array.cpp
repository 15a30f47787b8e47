#include "array/launch/array.h"

#include "array/graph/views.h"
#include "array/launch/operations/writes.h"
#include "array/launch/session.h"

namespace cupola::array {

Array::~Array() {
  if (buffer_handle_ != nullptr) quietly([&] { release<Buffer>(buffer_handle_); });
}

cupola_array_info Array::info() const {
  require_outside_callback();
  const Engine::Lock lock(storage_->device);
  const Node& node = *storage_->node;
  uint32_t flags = read_only_ ? CUPOLA_ARRAY_READ_ONLY : 0;
  if (layout_.is_contiguous()) flags |= CUPOLA_ARRAY_CONTIGUOUS;
  if (node.is_pending()) flags |= CUPOLA_ARRAY_PENDING;
  if (!node.is_pending() && Memory::of(node).is_shared()) flags |= CUPOLA_ARRAY_SHARED;
  return {.rank = layout_.rank(),
          .shape = layout_.shape.data(),
          .strides = layout_.strides.data(),
          .count = static_cast<size_t>(layout_.count()),
          .type = type().id(),
          .flags = flags};
}

Array::Place Array::place(Stream* stream) const {
  if (!layout_.is_contiguous()) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "the array is not contiguous: shape ", to_string(layout_.shape),
         " has strides ", to_string(layout_.strides), "; pass a copy");
  }
  return place_with_strides(stream);
}

Array::Place Array::place_with_strides(Stream* stream) const {
  const auto expose = [&](Engine::Lock& lock) {
    const Node& node = *storage_->node;
    if (node.is_pending()) fail(CUPOLA_ERROR_INVALID_STATE, "the array is pending; evaluate it first");
    lock.engine.expose(node.buffer);
    const auto count = static_cast<uint64_t>(layout_.count());
    Place place{node.buffer,
                {node.address + (count > 0 ? static_cast<uint64_t>(layout_.offset) * node.type.size() : 0),
                 count, node.type.id(), read_only_}};
    Taints& taints = Memory::of(node).taints;
    if (!taints.empty() && (stream == nullptr || !stream->is_capturing()))
      lock.report_bad_indices(taints, Region::of(node, layout_));
    return place;
  };
  require_outside_callback();
  std::shared_ptr<Stream> away_on;
  {
    Engine::Lock lock(storage_->device);
    away_on = storage_->away_on.lock();
    if (away_on == nullptr && (stream == nullptr || !storage_->node->is_pending())) return expose(lock);
  }
  Place place;
  with_lock(away_on != nullptr ? *away_on : *stream, [&](Session& session) {
    if (away_on != nullptr) move_home(session);
    session.evaluate(*this);
    place = expose(session.lock());
  });
  return place;
}

cupola_slice Array::slice(Stream& stream) {
  stream.device().require_same(storage_->device, "the array");
  const Place place = this->place(&stream);
  const auto& [buffer, array] = place;
  with_lock(stream, [&](Session& session) {
    session.use(*this, CUPOLA_ACCESS_READ);
    if (buffer_handle_ == nullptr) buffer_handle_ = publish(place.buffer);
  });
  return {.buffer = buffer_handle_,
          .byte_offset = array.address - buffer->address(),
          .count = array.count,
          .type = array.type,
          .flags = read_only_ ? uint32_t{CUPOLA_SLICE_READ_ONLY} : 0};
}

std::shared_ptr<Array> Array::reshape(Stream& stream, std::span<const int64_t> sizes,
                                      cupola_copy_mode copy) const {
  if (copy < CUPOLA_COPY_IF_NEEDED || copy > CUPOLA_COPY_NEVER)
    fail(CUPOLA_ERROR_INVALID_VALUE, copy, " is not a CUPOLA_COPY_ constant");
  const Dims wanted = shape_for_reshape(shape(), sizes);
  if (auto layout = reshaped(layout_, wanted); layout && copy != CUPOLA_COPY_ALWAYS)
    return view(std::move(*layout));
  if (copy == CUPOLA_COPY_NEVER) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "reshape: shape ", to_string(shape()), " with strides ",
         to_string(layout_.strides), " cannot become ", to_string(wanted), " without a copy");
  }
  std::shared_ptr<Array> copied;
  with_session(stream, [&](Session& session) {
    copied = session.finish(array::reshape(copy_as(session.read(*this), type()), wanted));
  });
  return copied;
}

std::shared_ptr<Array> Array::view_as(Stream& stream, Type other) const {
  if (other == type()) return view(layout_);
  const auto size = static_cast<int64_t>(type().size());
  const auto other_size = static_cast<int64_t>(other.size());
  const auto refuse = [&](std::string_view why) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "view: ", type().name(), ' ', to_string(shape()),
         " cannot be viewed as ", other.name(), ": ", why);
  };
  const auto in_others = [&](int64_t elements) {
    if (elements * size % other_size != 0) refuse("its sizes and strides are not whole numbers of those");
    return elements * size / other_size;
  };
  Layout layout = layout_;
  if (size != other_size) {
    if (layout.rank() == 0 || (layout.shape.back() > 1 && layout.strides.back() != 1))
      refuse("it needs a last axis with no gaps");
    for (size_t axis = 0; axis + 1 < layout.rank(); ++axis)
      layout.strides[axis] = layout.shape[axis] > 1 ? in_others(layout.strides[axis]) : 0;
    layout.shape.back() = in_others(layout.shape.back());
    layout.strides.back() = 1;
    check_shape("view", layout.shape);
  }
  std::shared_ptr<Array> viewed;
  with_session(stream, [&](Session& session) {
    if (layout.count() == 0) {
      viewed = session.finish(constant(other, 0, layout.shape));
      return;
    }
    if (session.trace() != nullptr) move_home(session);
    session.evaluate(*this);
    const Node& whole = *storage_->node;
    const auto [lowest, highest] = layout_.bounds();
    const backend::Address start = whole.address + static_cast<uint64_t>(lowest * size);
    if (!is_aligned(start, other.alignment())) refuse("it is not aligned for that");
    layout.offset = in_others(layout_.offset - lowest);
    auto node = std::make_shared<Node>(ops::Memory{}, other, Dims{in_others(highest + 1 - lowest)});
    Memory::of(whole).attach(node, whole.buffer, start);
    // No write may move memory that has two storages.
    session.engine().expose(whole.buffer);
    node->held = node->was_held = true;
    viewed = std::make_shared<Array>(std::make_shared<Storage>(stream.device(), std::move(node)), layout,
                                     read_only_);
  });
  return viewed;
}

const char* Array::explain(Stream& stream) {
  stream.device().require_same(storage_->device, "the array");
  Session session(stream);
  const NodePtr& node = storage_->node;
  std::string text =
      node->is_pending() && node->count() > 0 ? session.evaluator().explain(node) : "0 kernels\n";
  return texts_.insert(std::move(text)).first->c_str();
}

}  // namespace cupola::array
