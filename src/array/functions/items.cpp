#include "array/functions/items.h"

#include <cstring>
#include <numeric>

#include "array/functions/scatter.h"
#include "array/functions/selection.h"
#include "array/graph/indexing.h"
#include "array/graph/views.h"
#include "array/launch/operations/transfers.h"

namespace cupola::array {
namespace {

constexpr cupola_index kWholeAxis = {CUPOLA_INDEX_RANGE, 0, CUPOLA_INDEX_OPEN, CUPOLA_INDEX_OPEN, 1};
constexpr cupola_index kNewAxis = {.kind = CUPOLA_INDEX_NEW_AXIS};

// Null unless the item is a mask.
const Dims* mask_shape(const KeyItem& item) {
  if (const auto* array = std::get_if<const Array*>(&item))
    return is_bool((*array)->type()) ? &(*array)->shape() : nullptr;
  const auto* list = std::get_if<HostList>(&item);
  return list != nullptr && is_bool(list->type) ? &list->shape : nullptr;
}

bool is_index_of(const KeyItem& item, cupola_index_kind kind) {
  const auto* index = std::get_if<cupola_index>(&item);
  return index != nullptr && index->kind == kind;
}

size_t axes_named_by(const KeyItem& item) {
  if (const Dims* mask = mask_shape(item)) return mask->size();
  return is_index_of(item, CUPOLA_INDEX_NEW_AXIS) || is_index_of(item, CUPOLA_INDEX_ELLIPSIS) ? 0 : 1;
}

void check_mask(const Dims& mask, const Dims& shape, size_t axis) {
  if (axis + mask.size() <= shape.size() && mask == Dims(shape.from(axis).first(mask.size()))) return;
  fail(CUPOLA_ERROR_OUT_OF_RANGE, "a mask of shape ", to_string(mask), " does not match shape ",
       to_string(shape), " from axis ", axis);
}

template <class Index>
void check_each_index(const HostList& list, const Dims& shape, size_t axis) {
  for (size_t at = 0; at < list.bytes.size(); at += sizeof(Index)) {
    Index index = 0;
    std::memcpy(&index, &list.bytes[at], sizeof index);
    if (std::cmp_less(index, -shape[axis]) || std::cmp_greater_equal(index, shape[axis])) {
      fail(CUPOLA_ERROR_OUT_OF_RANGE, "index ", +index, " is out of range for axis ", axis, " of shape ",
           to_string(shape));
    }
  }
}

// A list of any other type is refused with the lists on the device.
void check_indices(const HostList& list, const Dims& shape, size_t axis) {
  switch (list.type.id()) {
    case CUPOLA_I8: return check_each_index<int8_t>(list, shape, axis);
    case CUPOLA_I16: return check_each_index<int16_t>(list, shape, axis);
    case CUPOLA_I32: return check_each_index<int32_t>(list, shape, axis);
    case CUPOLA_I64: return check_each_index<int64_t>(list, shape, axis);
    case CUPOLA_U8: return check_each_index<uint8_t>(list, shape, axis);
    case CUPOLA_U16: return check_each_index<uint16_t>(list, shape, axis);
    case CUPOLA_U32: return check_each_index<uint32_t>(list, shape, axis);
    case CUPOLA_U64: return check_each_index<uint64_t>(list, shape, axis);
    default: return;
  }
}

// For each axis of a mask, the coordinates of its true elements. One with no axes counts as one of size 1.
std::vector<std::vector<int64_t>> true_coordinates(std::span<const std::byte> mask, const Dims& shape) {
  const Dims sizes = shape.empty() ? Dims{1} : shape;
  std::vector<std::vector<int64_t>> coordinates(sizes.size());
  Dims position = Dims::filled(sizes.size(), 0);
  for (const std::byte element : mask) {
    for (size_t axis = 0; axis < sizes.size() && element != std::byte{0}; ++axis)
      coordinates[axis].push_back(position[axis]);
    for (size_t axis = sizes.size(); axis-- > 0;) {
      if (++position[axis] < sizes[axis]) break;
      position[axis] = 0;
    }
  }
  return coordinates;
}

// What a key comes down to.
class Picking {
 public:
  Picking(Stream& stream, const Array& array, std::span<const KeyItem> key) : stream_(stream) {
    const Dims& shape = array.shape();
    size_t named = 0;
    for (const KeyItem& item : key) named += axes_named_by(item);
    if (named > shape.size())
      fail(CUPOLA_ERROR_OUT_OF_RANGE, "index: ", named, " indices are too many for shape ", to_string(shape));
    if (std::ranges::count_if(
            key, [](const KeyItem& item) { return is_index_of(item, CUPOLA_INDEX_ELLIPSIS); }) > 1)
      fail(CUPOLA_ERROR_OUT_OF_RANGE, "index: there can be only one ellipsis");

    for (size_t axis = 0; const KeyItem& item : key) {
      const size_t passed =
          is_index_of(item, CUPOLA_INDEX_ELLIPSIS) ? shape.size() - named : axes_named_by(item);
      if (const auto* plain = std::get_if<cupola_index>(&item)) {
        items_.push_back(*plain);
        if (plain->kind != CUPOLA_INDEX_POINT)
          view_rank_ += plain->kind == CUPOLA_INDEX_NEW_AXIS ? 1 : passed;
      } else if (const Dims* mask = mask_shape(item)) {
        check_mask(*mask, shape, axis);
        add_mask(item, *mask);
      } else if (const auto* list = std::get_if<HostList>(&item)) {
        check_indices(*list, shape, axis);
        add_list(kWholeAxis, upload(list->type, list->shape, list->bytes));
      } else {
        add_list(kWholeAxis, *std::get<const Array*>(item));
      }
      axis += passed;
    }
    Layout layout = index(array.layout(), items_);
    if (!lists_.empty() && !are_neighbours(key)) {
      std::vector<int32_t> front(lists_.size());
      std::iota(front.begin(), front.end(), 0);
      layout = moveaxis(layout, list_axes_, front);
      list_axes_ = front;
    }
    view_ = array.view(std::move(layout));
  }

  const std::shared_ptr<Array>& view() const { return view_; }
  bool has_lists() const { return !lists_.empty(); }
  // If so, its indices are in range, and none comes twice.
  bool has_only_masks() const { return lists_of_masks_ == lists_.size(); }
  int32_t first_axis() const { return list_axes_[0]; }
  std::vector<Operand> read_lists(Session& session) const {
    std::vector<Operand> operands;
    for (const Array* list : lists_) operands.push_back(session.read(*list));
    return operands;
  }

 private:
  // Positions count as lists here. If anything else comes between two, the lists' shape goes to the front.
  static bool are_neighbours(std::span<const KeyItem> key) {
    const auto picks = [](const KeyItem& item) {
      return !std::holds_alternative<cupola_index>(item) || is_index_of(item, CUPOLA_INDEX_POINT);
    };
    const auto gap = std::find_if_not(std::ranges::find_if(key, picks), key.end(), picks);
    return std::none_of(gap, key.end(), picks);
  }

  const Array& upload(Type type, const Dims& shape, std::span<const std::byte> bytes) {
    return *owned_.emplace_back(from_host(stream_, type, shape, bytes));
  }

  void add_list(const cupola_index& axis, const Array& list) {
    items_.push_back(axis);
    lists_.push_back(&list);
    list_axes_.push_back(static_cast<int32_t>(view_rank_++));
  }

  void add_mask(const KeyItem& item, const Dims& shape) {
    const size_t first = owned_.size();
    if (const auto* list = std::get_if<HostList>(&item)) {
      for (const std::vector<int64_t>& along : true_coordinates(list->bytes, shape))
        upload(Type(CUPOLA_I64), {std::ssize(along)}, std::as_bytes(std::span(along)));
    } else {
      with_session(stream_, [&](Session& session) {
        Invocation invocation(session);
        const Operand places =
            Mask(invocation, "indexing by a mask", session.read(*std::get<const Array*>(item))).positions();
        for (int32_t axis = 0; axis < std::max<int64_t>(std::ssize(shape), 1); ++axis)
          owned_.push_back(
              invocation.finish(shape.size() > 1 ? unravel_index(places, shape.from(0), axis) : places));
      });
    }
    for (size_t i = first; i < owned_.size(); ++i)
      add_list(shape.empty() ? kNewAxis : kWholeAxis, *owned_[i]);
    lists_of_masks_ += owned_.size() - first;
  }

  Stream& stream_;
  std::vector<cupola_index> items_;
  size_t view_rank_ = 0;  // so far
  std::vector<const Array*> lists_;
  size_t lists_of_masks_ = 0;
  std::vector<int32_t> list_axes_;  // of the view
  std::vector<std::shared_ptr<Array>> owned_;
  std::shared_ptr<Array> view_;
};

// A key that is one mask on the device picks by positions alone, with no coordinates, if the axes that it
// covers can be viewed as one. This gives the array and the mask in that form.
std::optional<std::array<std::shared_ptr<Array>, 2>> with_flat_mask(const Array& array,
                                                                    std::span<const KeyItem> key) {
  const auto* mask = key.size() == 1 ? std::get_if<const Array*>(key.data()) : nullptr;
  if (mask == nullptr || !is_bool((*mask)->type()) || (*mask)->shape().empty()) return std::nullopt;
  check_mask((*mask)->shape(), array.shape(), 0);
  Dims shape = {(*mask)->layout().count()};
  const std::optional<Layout> flat_mask = reshaped((*mask)->layout(), shape);
  shape.append(array.shape().from((*mask)->shape().size()));
  const std::optional<Layout> flat_array = reshaped(array.layout(), shape);
  if (!flat_mask || !flat_array) return std::nullopt;
  return std::array{array.view(*flat_array), (*mask)->view(*flat_mask)};
}

// One value for all that a mask picks needs no count of them, and so no wait for the device.
void fill_through_mask(Stream& stream, const Array& target, const KeyItem& item, const Source& value) {
  check_mask(*mask_shape(item), target.shape(), 0);
  const auto* list = std::get_if<HostList>(&item);
  const std::shared_ptr<Array> uploaded =
      list != nullptr ? from_host(stream, list->type, list->shape, list->bytes) : nullptr;
  const Array& mask = list != nullptr ? *uploaded : *std::get<const Array*>(item);
  Layout wide = mask.layout();
  while (wide.rank() < target.layout().rank()) wide.add_axis(1, 0);
  const std::shared_ptr<Array> wide_mask = mask.view(std::move(wide));
  with_session(stream, [&](Session& session) { assign_where(session, target, *wide_mask, value); });
}

}  // namespace

void check_key_length(size_t count) {
  // A position for each axis, as many new ones, and an ellipsis.
  constexpr size_t kLongest = 2 * CUPOLA_MAX_RANK + 1;
  if (count > kLongest)
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "index: ", count, " items are too many for any array");
}

std::shared_ptr<Array> get_items(Stream& stream, const Array& array, std::span<const KeyItem> key) {
  std::shared_ptr<Array> result;
  if (const auto pair = with_flat_mask(array, key)) {
    with_session(stream, [&](Session& session) {
      Invocation invocation(session);
      const Operand elements = session.read(*(*pair)[0]);
      const Mask mask(invocation, "indexing by a mask", session.read(*(*pair)[1]));
      result = invocation.finish(elements.layout.rank() == 1 ? mask.elements_of(elements)
                                                             : picked(elements, 0, mask.positions()));
    });
    return result;
  }
  const Picking picking(stream, array, key);
  if (!picking.has_lists()) return picking.view();
  with_session(stream, [&](Session& session) {
    Selection selection("take", session.read(*picking.view()), picking.first_axis(),
                        picking.read_lists(session));
    result = session.finish((picking.has_only_masks() ? selection.unchecked() : selection).gather());
  });
  return result;
}

void set_items(Stream& stream, const Array& target, std::span<const KeyItem> key, const Source& value) {
  const auto* array = std::get_if<const Array*>(&value);
  if (key.size() == 1 && mask_shape(key[0]) != nullptr && (array == nullptr || (*array)->shape().empty()))
    return fill_through_mask(stream, target, key[0], value);
  const auto pair = with_flat_mask(target, key);
  const std::array<KeyItem, 1> flat_key = {pair ? (*pair)[1].get() : nullptr};
  const Picking picking(stream, pair ? *(*pair)[0] : target, pair ? flat_key : key);
  with_session(stream, [&](Session& session) {
    if (!picking.has_lists()) return assign(session, *picking.view(), value);
    put(session, *picking.view(), picking.first_axis(), picking.read_lists(session), value,
        {picking.has_only_masks(), picking.has_only_masks()});
  });
}

void update_items(Stream& stream, cupola_op op, const Array& target, std::span<const KeyItem> key,
                  const Source& value) {
  const Picking picking(stream, target, key);
  with_session(stream, [&](Session& session) {
    if (!picking.has_lists()) return update(session, built_in_op(op), *picking.view(), value);
    Invocation invocation(session);
    update_at(invocation, op, *picking.view(), picking.first_axis(), picking.read_lists(session),
              read(session, value));
  });
}

}  // namespace cupola::array
