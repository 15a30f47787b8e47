#include "array/launch/operations/dlpack.h"

#include <algorithm>

#include "array/launch/operations/transfers.h"

namespace cupola::array {
namespace {

constexpr uint32_t kMajor = 1;
constexpr uint32_t kMinor = 1;  // which has the narrow floats
constexpr int32_t kCpu = 1;
constexpr int32_t kCuda = 2;
constexpr int32_t kPinned = 3;
constexpr int32_t kManaged = 13;
constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kSubBytePadded = 4;

struct TypeCode {
  cupola_type type;
  uint8_t code;
};

// flex32 and tf32 go as what stores them.
constexpr auto kTypeCodes = std::to_array<TypeCode>(
    {{CUPOLA_I8, 0},    {CUPOLA_I16, 0},   {CUPOLA_I32, 0},    {CUPOLA_I64, 0},   {CUPOLA_U8, 1},
     {CUPOLA_U16, 1},   {CUPOLA_U32, 1},   {CUPOLA_U64, 1},    {CUPOLA_F16, 2},   {CUPOLA_F32, 2},
     {CUPOLA_F64, 2},   {CUPOLA_BF16, 4},  {CUPOLA_C64, 5},    {CUPOLA_C128, 5},  {CUPOLA_BOOL, 6},
     {CUPOLA_E4M3, 10}, {CUPOLA_E5M2, 12}, {CUPOLA_UE8M0, 14}, {CUPOLA_E2M3, 15}, {CUPOLA_E3M2, 16},
     {CUPOLA_E2M1, 17}});

int32_t ordinal_of(const Device& device) {
  return device.is_gpu() ? std::stoi(std::strchr(device.info().id, ':') + 1) : 0;
}

// The tensor's manager. It has a handle, so that its deleter obeys a release's rules: in a callback, and
// after a fork.
struct Export : Immovable {
  using Handle = void*;
  static constexpr HandleKind kHandleKind = HandleKind::exported_tensor;
  Export(std::shared_ptr<Node> exported, Layout viewed)
      : node(std::move(exported)), layout(std::move(viewed)) {
    ++Memory::of(*node).exports;
  }
  ~Export() { stop_sharing(); }

  void stop_sharing() {
    if (std::exchange(is_sharing, false)) --Memory::of(*node).exports;
  }

  bool is_sharing = true;
  const std::shared_ptr<Node> node;
  Layout layout;
  DLManagedTensorVersioned versioned{};
  DLManagedTensor unversioned{};
};

// A consumer may hold its language's lock, as CuPy does. To free memory a GPU's driver may wait for every
// stream, and so for a callback that needs that lock. So there a later call frees it.
void delete_export(Export::Handle handle) {
  std::optional<handle_table::Deferral> deferral;
  const Pinned<Export> exported = lookup<Export>(handle);
  exported->stop_sharing();
  if (exported->node->buffer->device().is_gpu()) deferral.emplace();
  release<Export>(handle);
}

Type type_of(const DLTensor& tensor, uint64_t flags) {
  const auto* found = std::ranges::find_if(kTypeCodes, [&](const TypeCode& entry) {
    return entry.code == tensor.type_code && Type(entry.type).row().bits == tensor.type_bits;
  });
  if (found == kTypeCodes.end() || tensor.type_lanes != 1 ||
      (tensor.type_bits < 8 && (flags & kSubBytePadded) == 0)) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "from_dlpack: an array cannot hold DLPack's type of code ",
         tensor.type_code, " with ", tensor.type_bits, " bits and ",
         cupola::count_of(tensor.type_lanes, "lane"));
  }
  return Type(found->type);
}

void check_device(const DLTensor& tensor, const Device& device) {
  const bool is_own_gpu = (tensor.device_type == kCuda || tensor.device_type == kManaged) &&
                          tensor.device_id == ordinal_of(device);
  if (tensor.device_type == kPinned || (device.is_gpu() ? is_own_gpu : tensor.device_type == kCpu)) return;
  const std::string place =
      tensor.device_type == kCpu
          ? "the host"
          : concat(tensor.device_type == kCuda ? "cuda" : concat("DLPack's device type ", tensor.device_type),
                   ':', tensor.device_id);
  fail(CUPOLA_ERROR_INVALID_VALUE, "from_dlpack: the tensor is on ", place, ", but the stream is on ",
       device.info().id);
}

// CuPy divides a negative stride in bytes as if it had no sign. Going back to bytes, which wrap, undoes that.
Dims signed_strides(const DLTensor& tensor, const Dims& shape, Type type) {
  Dims strides = Layout::contiguous(shape).strides;
  for (size_t axis = 0; axis < shape.size() && tensor.strides != nullptr; ++axis) {
    strides[axis] = static_cast<int64_t>(static_cast<uint64_t>(tensor.strides[axis]) * type.size()) /
                    static_cast<int64_t>(type.size());
  }
  return strides;
}

uint64_t flags_of(const Array& array) {
  return (array.is_read_only() ? kReadOnly : 0) | (array.type().row().bits < 8 ? kSubBytePadded : 0);
}

template <class Managed>
Managed& export_as(Managed Export::* which, Stream& stream, const Array& array) {
  stream.require_running("an export");
  std::shared_ptr<Export> exported;
  with_lock(stream, [&](Session& session) {
    session.evaluate(array);
    session.report_bad_indices(session.read(array));
    session.use(array, array.is_read_only() ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE);
    array.storage().node->buffer->count_as_written();
    session.engine().expose(array.storage().node->buffer);
    exported = std::make_shared<Export>(array.storage().node, array.layout());
  });
  if (!stream.device().is_gpu()) stream.synchronize();

  const Type type(array.type().storage());
  Layout& layout = exported->layout;
  Managed& managed = *exported.*which;
  managed.tensor = {.data = layout.count() > 0
                                ? backend::pointer_to(exported->node->address +
                                                      static_cast<uint64_t>(layout.offset) * type.size())
                                : nullptr,
                    .device_type = stream.device().is_gpu() ? kCuda : kCpu,
                    .device_id = ordinal_of(stream.device()),
                    .rank = static_cast<int32_t>(layout.rank()),
                    .type_code = std::ranges::find(kTypeCodes, type.id(), &TypeCode::type)->code,
                    .type_bits = type.row().bits,
                    .type_lanes = 1,
                    .shape = layout.shape.begin(),
                    .strides = layout.strides.begin()};
  managed.deleter = [](Managed* self) { quietly([&] { delete_export(self->manager); }); };
  managed.manager = publish(exported);
  return managed;
}

template <class Managed>
cupola_array import_from(Stream& stream, Managed& managed, uint64_t flags) {
  const DLTensor& tensor = managed.tensor;
  check_device(tensor, stream.device());
  const Type type = type_of(tensor, flags);
  if (tensor.rank < 0 || (tensor.rank > 0 && tensor.shape == nullptr))
    fail(CUPOLA_ERROR_INVALID_VALUE, "from_dlpack: the tensor has no shape");
  const Dims shape = to_shape("from_dlpack", {tensor.shape, static_cast<size_t>(tensor.rank)});
  auto [layout, span] = foreign_layout("from_dlpack", shape, signed_strides(tensor, shape, type).data());

  const backend::Address first = backend::address_of(tensor.data) + tensor.byte_offset -
                                 static_cast<uint64_t>(layout.offset) * type.size();
  const auto buffer =
      Buffer::wrap(stream.context(), span > 0 ? first : 0, type, static_cast<size_t>(span), false);
  cupola_array handle = publish<ArrayArgument>(over_buffer(stream, buffer, buffer->address(), type, span,
                                                           std::move(layout), (flags & kReadOnly) != 0));
  const auto give_back = [](void* user) {
    auto* borrowed = static_cast<Managed*>(user);
    if (borrowed->deleter != nullptr) borrowed->deleter(borrowed);
    handle_table::run_deferred();  // the tensor may be one of Cupola's own
  };
  buffer->release_notice().set(give_back, &managed);
  return handle;
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(Stream& stream, const Array& array) {
  DLManagedTensorVersioned& managed = export_as(&Export::versioned, stream, array);
  managed.major = kMajor;
  managed.minor = kMinor;
  managed.flags = flags_of(array);
  return &managed;
}

DLManagedTensor* to_unversioned_dlpack(Stream& stream, const Array& array) {
  if (flags_of(array) != 0) {
    fail(CUPOLA_ERROR_UNSUPPORTED,
         "to_dlpack: ", array.is_read_only() ? "a read-only array" : array.type().name(),
         " needs DLPack 1.0 or later");
  }
  return &export_as(&Export::unversioned, stream, array);
}

cupola_array from_dlpack(Stream& stream, DLManagedTensorVersioned& managed) {
  if (managed.major != kMajor)
    fail(CUPOLA_ERROR_UNSUPPORTED, "from_dlpack: the tensor is of DLPack ", managed.major, '.', managed.minor,
         ", and not of 1.x");
  return import_from(stream, managed, managed.flags);
}

cupola_array from_dlpack(Stream& stream, DLManagedTensor& managed) { return import_from(stream, managed, 0); }

}  // namespace cupola::array
