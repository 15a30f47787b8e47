#include "runtime/launch.h"

#include <algorithm>

#include "runtime/buffer_uses.h"

namespace cupola {
namespace {

// Room for any kernel's parameters, of which the part in use is zeroed.
class ParamBytes {
 public:
  explicit ParamBytes(size_t size) {
    constexpr size_t kUsual = 64;  // zeroed with no call
    std::memset(bytes_.data(), 0, kUsual);
    if (size > kUsual) std::memset(bytes_.data(), 0, size);
  }
  std::byte* data() { return bytes_.data(); }

 private:
  alignas(16) std::array<std::byte, kMaxParamBytes> bytes_;
};

bool is_empty(const backend::Launch& command) { return backend::volume(command.shape.grid) == 0; }

[[gnu::noinline]] void record_launch(Stream& stream, const Pinned<Kernel>& kernel,
                                     const backend::Launch& command, const BufferUses& uses) {
  stream.record({.command = is_empty(command) ? std::nullopt : std::optional<backend::Command>(command),
                 .params = {command.params.begin(), command.params.end()},
                 .buffers = uses.hold(),
                 .kernel = kernel.share()});
}

}  // namespace

void launch(Stream& stream, const Pinned<Kernel>& kernel, const cupola_launch_config& config,
            std::span<const cupola_arg> args) {
  Device& device = stream.device();
  device.require_usable();
  device.require_same(kernel->device(), "the kernel");
  const Signature& signature = *kernel->signature();

  ParamBytes params(signature.size());
  const backend::Launch command{
      &kernel->function(), kernel->checked_shape(config), {params.data(), signature.size()}};
  BufferUses uses(stream);
  marshal(signature, args, uses, params.data());

  if (stream.is_capturing()) [[unlikely]] {
    return record_launch(stream, kernel, command, uses);
  }
  if (is_empty(command)) return;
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
  ParamBytes params(signature.size());  // so that a refusal leaves the destination as it was
  BufferUses uses(nullptr);
  marshal(signature, args, uses, params.data());
  std::copy_n(params.data(), signature.size(), destination.begin());
}

}  // namespace cupola
