#include "runtime/launch.h"

#include <algorithm>

#include "runtime/buffer_uses.h"

namespace cupola {
namespace {

using ParamBytes = std::array<std::byte, kMaxParamBytes>;

}  // namespace

void launch(Stream& stream, const Pinned<Kernel>& kernel, const cupola_launch_config& config,
            std::span<const cupola_arg> args) {
  Device& device = stream.device();
  device.require_usable();
  device.require_same(kernel->device(), "the kernel");
  const Signature& signature = *kernel->signature();

  alignas(16) ParamBytes params;  // marshal sets the part that is used
  const backend::Launch command{
      &kernel->function(), kernel->checked_shape(config), {params.data(), signature.size()}};
  BufferUses uses(&device);
  marshal(signature, args, uses, params.data());
  const bool is_empty = backend::volume(command.shape.grid) == 0;

  if (stream.is_capturing()) [[unlikely]] {
    return stream.record({.command = is_empty ? std::nullopt : std::optional<backend::Command>(command),
                          .params = {command.params.begin(), command.params.end()},
                          .buffers = uses.hold(),
                          .kernel = kernel.share()});
  }
  if (is_empty) return;
  uses.access(stream);
  kernel->module().note_use(stream);
  device.backend().faults().note_launch(kernel->name());
  stream.queue().submit(command);
  stream.context()->count_launches(1);
}

void pack_args(const Signature& signature, std::span<const cupola_arg> args,
               std::span<std::byte> destination) {
  if (destination.size() < signature.size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, signature.text(), " takes ", count_of(signature.size(), "byte"),
         ", but the destination has room for ", destination.size());
  }
  ParamBytes params;  // so that a refusal leaves the destination as it was
  BufferUses uses(nullptr);
  marshal(signature, args, uses, params.data());
  std::copy_n(params.begin(), signature.size(), destination.begin());
}

}  // namespace cupola
