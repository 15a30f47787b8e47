#include "xla.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "library.h"
#include "xla_api.h"

namespace cupola::python {
namespace {

// A call's one attribute is this, its devices, its parameters, and the bytes of those that are not arrays.
// cupola/jax.py writes it.
struct XlaLaunch {
  size_t grid[3];
  size_t block[3];
  size_t shared_bytes;
  size_t device_count;
  size_t param_count;
};

struct XlaDevice {
  uint64_t number;  // 0 for the host, or else one more than the GPU's ordinal
  uint64_t is_checking;
  cupola_context context;
  cupola_stream stream;
  cupola_kernel kernel;
};

struct XlaParam {
  enum Kind : uint64_t { bytes, operand, result } kind;
  size_t place;  // an offset in the bytes, or an index
  size_t count;
  uint64_t type;
};

// XLA has few streams, and keeps them.
cupola_status wrap_once(cupola_context context, void* native, cupola_stream& stream) {
  static auto* const wrapped = new std::map<std::pair<cupola_context, void*>, cupola_stream>;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  stream = (*wrapped)[{context, native}];
  if (stream != nullptr) return CUPOLA_OK;
  lock.unlock();
  const cupola_status status = library.stream_wrap(context, native, nullptr, nullptr, &stream);
  lock.lock();
  (*wrapped)[{context, native}] = stream;
  return status;
}

// The types were checked when JAX traced the call. Only the checking mode needs to know the buffers' extents.
cupola_status to_arg(const xla::Buffer& memory, const XlaParam& param, const XlaDevice& device,
                     cupola_arg& arg) {
  const auto address = reinterpret_cast<uint64_t>(memory.data);
  arg = cupola_arg_address(address);
  if (device.is_checking == 0) return CUPOLA_OK;
  arg = cupola_arg_slice({.count = param.count, .type = static_cast<cupola_type>(param.type)});
  return library.buffer_wrap(device.context, address, arg.value.slice.type, param.count, nullptr, nullptr,
                             &arg.value.slice.buffer);
}

xla::Error* error_of(const xla::CallFrame& frame, const char* message) {
  xla::ErrorRequest request{{sizeof request}, message, xla::kInternalError};
  return frame.api->create_error(&request);
}

xla::Error* launch_on(const xla::CallFrame& frame, const XlaLaunch& launch, const XlaDevice& device,
                      cupola_stream stream, std::span<const XlaParam> params) {
  const auto* bytes = reinterpret_cast<const char*>(params.data() + params.size());
  std::vector<cupola_arg> args;
  cupola_status status = CUPOLA_OK;
  for (const XlaParam& param : params) {
    if (param.kind == XlaParam::bytes) {
      args.push_back(cupola_arg_bytes(bytes + param.place, param.count));
    } else if (status == CUPOLA_OK) {
      const xla::Buffers& buffers = param.kind == XlaParam::operand ? frame.operands : frame.results;
      status = to_arg(*buffers.items[param.place], param, device, args.emplace_back());
    }
  }
  cupola_launch_config config{.struct_size = sizeof config, .shared_bytes = launch.shared_bytes};
  std::ranges::copy(launch.grid, config.grid);
  std::ranges::copy(launch.block, config.block);
  if (status == CUPOLA_OK) status = library.launch(stream, device.kernel, &config, args.data(), args.size());
  if (status == CUPOLA_OK && device.number == 0) status = library.stream_synchronize(stream);

  xla::Error* error = status == CUPOLA_OK ? nullptr : error_of(frame, library.last_error());
  for (const cupola_arg& arg : args) {
    if (arg.kind == CUPOLA_ARG_SLICE) library.buffer_release(arg.value.slice.buffer);
  }
  return error;
}

template <bool IsOnGpu>
xla::Error* handle_call(xla::CallFrame* frame) {
  if (xla::Extension* asked = frame->head.extension;
      asked != nullptr && asked->type == xla::kMetadataExtension) {
    xla::Metadata& metadata = *reinterpret_cast<xla::MetadataExtension*>(asked)->metadata;
    metadata.version = {{sizeof metadata.version}, xla::kMajorVersion, xla::kMinorVersion};
    metadata.traits = 0;
    return nullptr;
  }
  const auto& launch = *static_cast<const XlaLaunch*>(frame->attributes.items[0]->data);
  const std::span devices(reinterpret_cast<const XlaDevice*>(&launch + 1), launch.device_count);
  const std::span params(reinterpret_cast<const XlaParam*>(devices.data() + devices.size()),
                         launch.param_count);

  xla::OrdinalRequest gpu{{sizeof gpu}, frame->context};
  xla::StreamRequest native{{sizeof native}, frame->context};
  if (IsOnGpu) {
    if (xla::Error* error = frame->api->get_ordinal(&gpu)) return error;
    if (xla::Error* error = frame->api->get_stream(&native)) return error;
  }
  const uint64_t number = IsOnGpu ? static_cast<uint64_t>(gpu.ordinal) + 1 : 0;
  const auto device = std::ranges::find(devices, number, &XlaDevice::number);
  if (device == devices.end())
    return error_of(
        *frame, "the kernel was traced for another platform; trace it inside `with jax.default_device(...)`");
  cupola_stream stream = device->stream;
  if (IsOnGpu && wrap_once(device->context, native.stream, stream) != CUPOLA_OK)
    return error_of(*frame, library.last_error());
  return launch_on(*frame, launch, *device, stream, params);
}

// xla_handler(is_on_gpu)
PyObject* xla_handler(PyObject* /*module*/, Arguments arguments) {
  if (!has_count(arguments, 1)) return nullptr;
  auto* handler = arguments[0] == Py_True ? handle_call<true> : handle_call<false>;
  return PyCapsule_New(reinterpret_cast<void*>(handler), nullptr, nullptr);
}

}  // namespace

bool add_xla(PyObject* module) {
  static PyMethodDef functions[] = {method<xla_handler>("xla_handler"), {}};
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
