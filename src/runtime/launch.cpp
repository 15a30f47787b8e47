#include "runtime/launch.h"

#include <algorithm>

#include "runtime/buffer_uses.h"
#include "runtime/checking/checks.h"

namespace cupola {
namespace {

// Most kernels' parameters fit in this, and are zeroed with no call.
constexpr size_t kUsualParamBytes = 64;

// Room for any kernel's. It has a frame of its own, which would push a usual launch's far down a cold stack.
template <class Action>
[[gnu::noinline]] void with_zeroed_bytes(size_t size, const Action& action) {
  alignas(16) std::array<std::byte, kMaxParamBytes> bytes;
  std::memset(bytes.data(), 0, size);
  action(bytes.data());
}

bool is_empty(const backend::Launch& command) { return backend::volume(command.shape.grid) == 0; }

[[gnu::noinline]] void record_launch(Stream& stream, const Pinned<Kernel>& kernel,
                                     const backend::Launch& command, const BufferUses& uses,
                                     std::span<const cupola_arg> args) {
  if (const auto point = stream.capture_point();
      const auto pending = point ? point->capture->pending() : nullptr)
    pending->before_kernel(stream);
  const bool is_checked = stream.device().is_checking() && !is_empty(command);
  std::vector<HeldBuffer> buffers = uses.hold();
  kernel->module().variables().add_watched_to(buffers);
  stream.record({.command = is_empty(command) ? std::nullopt : std::optional<backend::Command>(command),
                 .params = {command.params.begin(), command.params.end()},
                 .buffers = std::move(buffers),
                 .kernel = kernel.share(),
                 .work = is_checked ? checking::launch_work(*kernel->signature(), args) : nullptr});
}

[[gnu::noinline, gnu::cold]] void launch_and_check(Stream& stream, const Kernel& kernel,
                                                   const backend::Launch& command,
                                                   std::span<const cupola_arg> args) {
  const checking::WorkRef work = checking::launch_work(*kernel.signature(), args);
  checking::admit(stream, work);
  checking::run_kernel(stream, command, kernel, *work);
}

void launch_with(std::byte* params, Stream& stream, const Pinned<Kernel>& kernel,
                 const cupola_launch_config& config, std::span<const cupola_arg> args) {
  Device& device = stream.device();
  device.require_usable();
  device.require_same(kernel->device(), "the kernel");
  const Signature& signature = *kernel->signature();

  backend::Launch command{&kernel->function(), kernel->checked_shape(config), {params, signature.size()}};
  if (Kernel::is_tuned(config)) [[unlikely]] {
    command.tuning = kernel->checked_tuning(config);
  }
  BufferUses uses(stream);
  marshal(signature, args, uses, params);
  device.before_kernel(stream);

  if (stream.is_capturing()) [[unlikely]] {
    return record_launch(stream, kernel, command, uses, args);
  }
  if (is_empty(command)) return;
  uses.access(stream);
  kernel->module().note_use(stream);
  if (device.is_checking()) [[unlikely]] {
    return launch_and_check(stream, *kernel, command, args);
  }
  stream.submit(command, kernel->name());
}

}  // namespace

void launch(Stream& stream, const Pinned<Kernel>& kernel, const cupola_launch_config& config,
            std::span<const cupola_arg> args) {
  const auto launch = [&](std::byte* params) { launch_with(params, stream, kernel, config, args); };
  if (const size_t size = kernel->signature()->size(); size > kUsualParamBytes)
    return with_zeroed_bytes(size, launch);
  alignas(16) std::array<std::byte, kUsualParamBytes> params{};
  launch(params.data());
}

void pack_args(const Signature& signature, std::span<const cupola_arg> args,
               std::span<std::byte> destination) {
  if (destination.size() < signature.size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, signature.text(), " takes ", count_of(signature.size(), "byte"),
         ", but the destination has room for ", destination.size());
  }
  // A refusal leaves the destination as it was.
  with_zeroed_bytes(signature.size(), [&](std::byte* params) {
    BufferUses uses(nullptr);
    marshal(signature, args, uses, params);
    std::copy_n(params, signature.size(), destination.begin());
  });
}

}  // namespace cupola
