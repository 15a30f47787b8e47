#include "collectives/operations.h"

#include "array/launch/operations/writes.h"

namespace cupola::collectives {
namespace {

using array::Array;
using array::Dims;
using array::Operand;
using array::Session;
using backend::Address;
using backend::Collective;

// Gathers the memory that one collective uses.
class Call : Immovable {
 public:
  Call(Stream& stream, Communicator& communicator, const Request& request)
      : collective{.transport = &communicator.transport(),
                   .kind = request.kind,
                   .reduction = request.reduction,
                   .root = request.root},
        stream_(stream),
        communicator_(communicator) {
    stream.device().require_usable();
    stream.device().require_same(communicator.device(), "the communicator");
    check_rank(request.root);
    buffers_.reserve(3);
  }

  template <class... Parts>
  [[noreturn]] void refuse(cupola_status status, const Parts&... parts) const {
    fail(status, collective.name(), ": ", parts...);
  }

  void check_rank(int rank) const {
    if (rank < 0 || rank >= communicator_.size())
      refuse(CUPOLA_ERROR_OUT_OF_RANGE, "there is no rank ", rank, " among ", communicator_.size());
  }

  void set_elements(Type type, uint64_t count) {
    collective.type = type.id();
    collective.count = count;
    if (collective.reduces()) check_reduction(type);
  }

  Address use(const cupola_slice& slice, cupola_access access) {
    const bool writes = access == CUPOLA_ACCESS_WRITE;
    const Pinned<Buffer> buffer = lookup<Buffer>(slice.buffer);
    buffer->check_use(stream_.device(), access);
    const Address address = buffer->locate(slice);
    if (writes && is_read_only(slice))
      refuse(CUPOLA_ERROR_TYPE_MISMATCH, "the destination is a read-only slice");
    buffers_.push_back({buffer.share(), access});
    if (stream_.device().is_checking())
      touches_.push_back(checking::touch_of(slice, access, writes ? "the destination" : "the source"));
    return address;
  }

  // The array's elements, in row-major order. No kernel learns the address, so it is not exposed.
  Address read(const Array& array) {
    Operand source;
    array::with_lock(stream_, [&](Session& session) {
      source = session.read(array);
      // The array itself is stored, unless that would be more work than the part that is wanted.
      if (source.node->count() <= 2 * source.layout.count() || source.node->was_computed)
        session.evaluate(source.node);
      if (source.node->is_pending() || !source.layout.is_contiguous())
        source = array::copy_as(source, source.type());
      session.evaluate(source.node);
      array::Memory::of(*source.node).is_in_graph |= session.is_recording();
      touches_shared_memory_ |= array::Memory::of(*source.node).is_shared();
    });
    const array::Node& node = *nodes_.emplace_back(source.node);
    buffers_.push_back({node.buffer, CUPOLA_ACCESS_READ});
    return node.address + static_cast<uint64_t>(source.layout.offset) * node.type.size();
  }

  std::pair<std::shared_ptr<Array>, Address> create(Type type, const Dims& shape) {
    array::check_shape(collective.name(), shape);
    std::shared_ptr<Array> made;
    array::NodePtr node;
    array::with_lock(stream_, [&](Session& session) {
      Operand memory = session.allocate(type, shape, true);
      node = memory.node;
      array::Memory::of(*node).is_in_graph |= session.is_recording();
      made = session.finish(std::move(memory));
    });
    buffers_.push_back({node->buffer, CUPOLA_ACCESS_WRITE});
    return {std::move(made), node->address};
  }

  void submit() {
    checking::WorkRef work;
    if (stream_.device().is_checking())
      work = std::make_shared<checking::Work>(checking::Work{collective.name(), std::move(touches_)});
    communicator_.submit(stream_, collective, std::move(buffers_), work);
    // On the host, other libraries write shared memory when they like, so work on it ends with its call.
    if (touches_shared_memory_ && !stream_.device().is_gpu() && !stream_.is_capturing())
      stream_.synchronize();
  }

  Collective collective;

 private:
  // These are NCCL's rules, on the host too, so that a program that passes there runs on GPUs.
  void check_reduction(Type type) const {
    const cupola_reduction reduction = collective.reduction;
    if (reduction < CUPOLA_REDUCE_SUM || reduction > CUPOLA_REDUCE_MEAN)
      refuse(CUPOLA_ERROR_INVALID_VALUE, "the reduction must be sum, prod, min, max or mean");
    const bool compares = reduction == CUPOLA_REDUCE_MIN || reduction == CUPOLA_REDUCE_MAX;
    const auto require = [&](bool holds, std::string_view rule) {
      if (!holds) refuse(CUPOLA_ERROR_TYPE_MISMATCH, type.name(), ' ', rule, "; convert it first");
    };
    switch (type.kind()) {
      case CUPOLA_KIND_BOOL: return require(compares, "has only min and max");
      case CUPOLA_KIND_COMPLEX:
        return require(!compares && reduction != CUPOLA_REDUCE_PROD, "has only sum and mean");
      case CUPOLA_KIND_SIGNED:
      case CUPOLA_KIND_UNSIGNED:
        require(type.size() != 2, "has no reductions across ranks");
        return require(reduction != CUPOLA_REDUCE_MEAN, "has no mean");
      default: require(type.kind() == CUPOLA_KIND_FLOAT && type.size() > 1, "has no reductions across ranks");
    }
  }

  Stream& stream_;
  Communicator& communicator_;
  std::vector<HeldBuffer> buffers_;
  // A capture uses memory again once its node has gone.
  boost::container::small_vector<array::NodePtr, 1> nodes_;
  std::vector<checking::Touch> touches_;
  bool touches_shared_memory_ = false;
};

bool is_in_place(const Collective& collective) {
  const uint64_t own_piece = static_cast<uint64_t>(collective.transport->rank()) * collective.piece_bytes();
  switch (collective.kind) {
    case Kind::all_gather: return collective.source == collective.destination + own_piece;
    case Kind::reduce_scatter: return collective.destination == collective.source + own_piece;
    case Kind::all_to_all: return false;
    default: return collective.destination == collective.source;
  }
}

// No other rank could complete these.
void check_own_messages(const Call& call) {
  std::array<std::vector<std::pair<cupola_type, uint64_t>>, 2> sides;
  for (const Collective::Message& message : call.collective.messages) {
    if (message.peer == call.collective.transport->rank())
      sides.at(message.is_send ? 1 : 0).emplace_back(message.type, message.count);
  }
  if (sides[0] != sides[1])
    call.refuse(
        CUPOLA_ERROR_INVALID_VALUE,
        "what a rank sends to itself it must receive in the same call, with the same types and counts");
}

void check_messages_apart(const Call& call) {
  const std::vector<Collective::Message>& messages = call.collective.messages;
  for (const Collective::Message& one : messages) {
    for (const Collective::Message& other : messages) {
      if (!one.is_send && &one != &other &&
          ranges_overlap(one.address, one.bytes(), other.address, other.bytes()))
        call.refuse(CUPOLA_ERROR_INVALID_VALUE, "a slice that is received into overlaps another item");
    }
  }
}

}  // namespace

void run(Stream& stream, Communicator& communicator, const Request& request, const cupola_slice& destination,
         const cupola_slice& source) {
  Call call(stream, communicator, request);
  Collective& collective = call.collective;
  collective.destination = call.use(destination, CUPOLA_ACCESS_WRITE);
  collective.source = call.use(source, CUPOLA_ACCESS_READ);
  const Type type(source.type);
  const auto ranks = static_cast<uint64_t>(communicator.size());
  if (collective.has_split_source() && source.count % (ranks * type.packing()) != 0)
    call.refuse(CUPOLA_ERROR_INVALID_VALUE, "the source's ", source.count, " elements do not divide among ",
                ranks, " ranks");
  call.set_elements(type, collective.has_split_source() ? source.count / ranks : source.count);
  const uint64_t wanted = collective.count * (collective.has_split_destination() ? ranks : 1);
  if (destination.type != source.type || destination.count != wanted) {
    call.refuse(CUPOLA_ERROR_TYPE_MISMATCH, "the destination must have ", wanted, ' ', type.name(),
                ", but has ", destination.count, ' ', Type(destination.type).name());
  }
  if (ranges_overlap(collective.destination, size_in_bytes(destination), collective.source,
                     size_in_bytes(source)) &&
      !is_in_place(collective))
    call.refuse(CUPOLA_ERROR_INVALID_VALUE, "the source and the destination overlap, and are not in place");
  communicator.transport().check(collective);
  call.submit();
}

std::shared_ptr<Array> run(Stream& stream, Communicator& communicator, const Request& request,
                           const Array& source) {
  Call call(stream, communicator, request);
  Collective& collective = call.collective;
  Dims shape = source.shape();
  if (collective.has_split_source()) {
    if (shape.empty() || shape[0] != communicator.size()) {
      call.refuse(CUPOLA_ERROR_INVALID_VALUE, "the first axis must have one entry for each of the ",
                  communicator.size(), " ranks, but the shape is ", array::to_string(shape), "; reshape it");
    }
    shape.erase(0);
  }
  call.set_elements(source.type(), static_cast<uint64_t>(array::count_of(shape)));
  communicator.transport().check(collective);  // before any memory is taken
  if (collective.has_split_destination()) shape.insert(0, communicator.size());
  collective.source = call.read(source);
  std::shared_ptr<Array> result;
  std::tie(result, collective.destination) = call.create(source.type(), shape);
  call.submit();
  return result;
}

// An array is received in new memory, and assigned from there. So it may be any view, even one that is sent.
void exchange(Stream& stream, Communicator& communicator, std::span<const Item> items) {
  Call call(stream, communicator, {Kind::exchange});
  std::vector<Collective::Message>& messages = call.collective.messages;
  for (const auto& [is_send, peer, memory] : items) {
    const auto* slice = std::get_if<cupola_slice>(&memory);
    const Array* array = slice == nullptr ? std::get<const Array*>(memory) : nullptr;
    messages.push_back({is_send, peer, slice != nullptr ? slice->type : array->type().id(),
                        slice != nullptr ? slice->count : static_cast<uint64_t>(array->layout().count()), 0});
    if (array != nullptr) stream.device().require_same(array->storage().device, "the array");
    if (array != nullptr && !is_send) array::require_writable("receive", *array);
  }
  for (const Item& item : items) call.check_rank(item.peer);
  check_own_messages(call);
  communicator.transport().check(call.collective);
  if (items.empty()) return;

  std::vector<std::pair<const Array*, std::shared_ptr<Array>>> arrivals;
  for (size_t i = 0; i < items.size(); ++i) {
    const auto& [is_send, peer, memory] = items[i];
    if (const auto* slice = std::get_if<cupola_slice>(&memory)) {
      messages[i].address = call.use(*slice, is_send ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE);
    } else if (const Array* array = std::get<const Array*>(memory); is_send) {
      messages[i].address = call.read(*array);
    } else {
      std::tie(arrivals.emplace_back(array, nullptr).second, messages[i].address) =
          call.create(array->type(), array->shape());
    }
  }
  check_messages_apart(call);
  call.submit();
  for (const auto& arrival : arrivals)
    array::with_session(
        stream, [&](Session& session) { array::assign(session, *arrival.first, arrival.second.get()); });
}

}  // namespace cupola::collectives
