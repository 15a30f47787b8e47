#include "array/launch/operations/transfers.h"

namespace cupola::array {
namespace {

void check_size(std::string_view operation, size_t size, Type type, const Dims& shape) {
  const uint64_t wanted = type.bytes_for(static_cast<uint64_t>(count_of(shape)));
  if (size == wanted) return;
  fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": the host memory has ", cupola::count_of(size, "byte"),
       ", but ", type.name(), ' ', to_string(shape), " takes ", wanted);
}

// All of a pending copy of contiguous memory, such as x[3] in Python, which a download can read in its place.
bool is_plain_copy(const Operand& operand) {
  const Node& node = *operand.node;
  if (!node.is<ops::Cast>() || !operand.layout.is_all_of(node.count())) return false;
  const Operand& original = node.operands()[0];
  return original.type() == node.type && !original.node->is_pending() && original.layout.is_contiguous();
}

}  // namespace

std::shared_ptr<Array> from_host(Stream& stream, Type type, const Dims& shape,
                                 std::span<const std::byte> source) {
  check_size("from_host", source.size(), type, shape);
  const auto buffer = Buffer::create(stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), source.size());
  if (!source.empty()) stream.device().staging().upload(stream.queue(), buffer->address(), source, type);
  auto array =
      over_buffer(stream, buffer, buffer->address(), type, count_of(shape), Layout::contiguous(shape), false);
  Memory::of(*buffer).is_exposed = false;  // no other thread has the array yet
  // The upload is not in the graph, so each replay starts from a copy of it.
  if (stream.is_capturing())
    with_lock(stream, [&](Session& session) { array = session.finish(copy_as(session.read(*array), type)); });
  return array;
}

std::pair<Layout, int64_t> foreign_layout(std::string_view operation, const Dims& shape,
                                          const int64_t* strides) {
  Layout layout = Layout::contiguous(shape);
  if (strides == nullptr || layout.count() == 0) return {layout, layout.count()};
  int64_t span = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    int64_t reach = 0;
    if (__builtin_mul_overflow(strides[axis], shape[axis] - 1, &reach) || reach < -kMaxCount ||
        reach > kMaxCount || span + std::abs(reach) > kMaxCount) {
      fail(CUPOLA_ERROR_OUT_OF_RANGE, operation, ": the strides of shape ", to_string(shape), " overflow");
    }
    span += std::abs(reach);
    layout.strides[axis] = strides[axis];
    layout.offset -= std::min<int64_t>(reach, 0);
  }
  return {layout, span};
}

std::shared_ptr<Array> from_slice(Stream& stream, const cupola_slice& slice, const Dims& shape,
                                  const int64_t* strides) {
  const Pinned<Buffer> buffer = lookup<Buffer>(slice.buffer);
  stream.device().require_same(buffer->device(), "the buffer");
  const backend::Address address = buffer->locate(slice);
  const Type type = element_type("from_slice", slice.type);
  if (!is_read_only(slice)) buffer->check_use(stream.device(), CUPOLA_ACCESS_WRITE);
  auto [layout, span] = foreign_layout("from_slice", shape, strides);
  if (strides != nullptr ? static_cast<uint64_t>(span) > slice.count
                         : static_cast<uint64_t>(span) != slice.count) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "from_slice: shape ", to_string(shape), " spans ", span,
         " elements, but the slice has ", slice.count);
  }
  return over_buffer(stream, buffer.share(), address, type, span, std::move(layout), is_read_only(slice));
}

std::shared_ptr<Array> over_buffer(Stream& stream, const std::shared_ptr<Buffer>& buffer,
                                   backend::Address address, Type type, int64_t count, Layout layout,
                                   bool read_only) {
  // It queues no array work, so a stream that its owner captures will do.
  stream.device().require_usable();
  const Engine::Lock lock(stream.device());
  const bool is_new = buffer->watcher() == nullptr;
  Memory& memory = Memory::of(*buffer);
  if (is_new) memory.order(stream, CUPOLA_ACCESS_WRITE);
  lock.engine.expose(buffer);
  auto node = std::make_shared<Node>(ops::Memory{}, type, Dims{count});
  memory.attach(node, buffer, address);
  node->was_held = true;
  node->held = true;
  return std::make_shared<Array>(std::make_shared<Storage>(stream.device(), std::move(node)),
                                 std::move(layout), read_only);
}

void download(Stream& stream, std::span<std::byte> destination, const Array& array) {
  stream.require_running("a download");
  check_size("download", destination.size(), array.type(), array.shape());
  std::shared_ptr<Buffer> buffer;
  backend::Address address = 0;
  Region region;
  with_lock(stream, [&](Session& session) {
    Operand source = session.read(array);
    if (is_plain_copy(source)) source = Operand(source.node->operands()[0]);
    // The array itself is stored, unless that would be more work than the part that is wanted.
    if (source.node->count() <= 2 * source.layout.count() || source.node->was_computed)
      session.evaluate(source.node);
    if (source.node->is_pending() || !source.layout.is_contiguous()) source = copy_as(source, source.type());
    session.evaluate(source.node);
    buffer = source.node->buffer;
    address = source.node->address + static_cast<uint64_t>(source.layout.offset) * array.type().size();
    Memory& memory = Memory::of(*buffer);
    if (!memory.taints.empty()) region = Region::of(*source.node, source.layout);
    memory.order(stream, CUPOLA_ACCESS_READ);
    buffer->note_use(stream);
  });
  stream.download(destination, address);
  Engine::Lock(stream.device()).report_bad_indices(Memory::of(*buffer).taints, region);
}

}  // namespace cupola::array
