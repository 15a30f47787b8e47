#include "runtime/transfer.h"

#include <algorithm>
#include <cstring>

#include "params/arg.h"
#include "runtime/buffer_uses.h"
#include "runtime/checking/checks.h"

namespace cupola {
namespace {

using backend::Address;

Address resolve_destination(BufferUses& uses, const cupola_slice& slice) {
  const Address address = uses.resolve(slice, CUPOLA_ACCESS_WRITE);
  if (is_read_only(slice)) fail(CUPOLA_ERROR_TYPE_MISMATCH, "the destination is a read-only slice");
  return address;
}

void check_host_size(std::string_view operation, const cupola_slice& slice, size_t size) {
  if (size == size_in_bytes(slice)) return;
  fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": the host memory has ", count_of(size, "byte"),
       ", but the slice has ", size_in_bytes(slice), " (", slice.count, ' ', Type(slice.type).name(), ')');
}

backend::Copy checked_copy(const cupola_slice& destination, Address to, const cupola_slice& source,
                           Address from) {
  if (destination.type != source.type || destination.count != source.count) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "copy: the source has ", source.count, ' ', Type(source.type).name(),
         ", but the destination has ", destination.count, ' ', Type(destination.type).name());
  }
  const size_t size = size_in_bytes(source);
  if (ranges_overlap(to, size, from, size))
    fail(CUPOLA_ERROR_INVALID_VALUE, "copy: the source and the destination overlap");
  return {to, from, size};
}

checking::WorkRef work_of(const Stream& stream, const char* name, const cupola_slice* destination,
                          const cupola_slice* source) {
  return stream.device().is_checking() ? checking::transfer_work(name, destination, source) : nullptr;
}

void begin(Stream& stream, const BufferUses& uses, const checking::WorkRef& work) {
  uses.access(stream);
  checking::admit(stream, work);
}

template <class Command>
void submit(Stream& stream, const Command& command, const BufferUses& uses, const checking::WorkRef& work) {
  if (stream.is_capturing()) return stream.record({.command = command, .buffers = uses.hold(), .work = work});
  begin(stream, uses, work);
  stream.queue().submit(command);
}

// The widest word that the device can fill with, and that divides both.
uint32_t word_width(Address address, size_t size) {
  const uint64_t both = address | size;
  if (is_aligned(both, 4)) return 4;
  return is_aligned(both, 2) ? 2 : 1;
}

backend::Fill fill_words(Address address, size_t size, std::span<const std::byte> word) {
  backend::Fill fill{
      .destination = address, .count = size / word.size(), .width = static_cast<uint32_t>(word.size())};
  std::memcpy(&fill.pattern, word.data(), word.size());
  return fill;
}

}  // namespace

void upload(Stream& stream, const cupola_slice& destination, std::span<const std::byte> source) {
  stream.require_running("an upload; copy from pinned memory instead");
  BufferUses uses(&stream.device());
  const Address address = resolve_destination(uses, destination);
  check_host_size("upload", destination, source.size());
  if (source.empty()) return;
  begin(stream, uses, work_of(stream, "upload", &destination, nullptr));
  stream.device().staging().upload(stream.queue(), address, source, Type(destination.type));
}

void download(Stream& stream, std::span<std::byte> destination, const cupola_slice& source) {
  stream.require_running("a download; copy to pinned memory instead");
  BufferUses uses(&stream.device());
  const Address address = uses.resolve(source, CUPOLA_ACCESS_READ);
  check_host_size("download", source, destination.size());
  if (destination.empty()) return;
  begin(stream, uses, work_of(stream, "download", nullptr, &source));
  stream.download(destination, address);
}

void copy(Stream& stream, const cupola_slice& destination, const cupola_slice& source) {
  stream.device().require_usable();
  BufferUses uses(&stream.device());
  const Address to = resolve_destination(uses, destination);
  const backend::Copy command =
      checked_copy(destination, to, source, uses.resolve(source, CUPOLA_ACCESS_READ));
  if (command.size > 0) submit(stream, command, uses, work_of(stream, "copy", &destination, &source));
}

void copy_between_devices(Stream& stream, const cupola_slice& destination, const cupola_slice& source) {
  BufferUses uses(nullptr);
  const Address to = resolve_destination(uses, destination);
  Device& to_device = uses.latest_device();
  const Address from = uses.resolve(source, CUPOLA_ACCESS_READ);
  Device& from_device = uses.latest_device();
  if (&to_device == &from_device) return copy(stream, destination, source);

  if (!to_device.is_gpu() || !from_device.is_gpu()) {
    fail(CUPOLA_ERROR_UNSUPPORTED, "cannot copy from ", from_device.info().id, " to ", to_device.info().id,
         ": both must be GPUs; download and upload instead");
  }
  if (&stream.device() != &from_device) stream.device().require_same(to_device, "the destination");
  stream.require_running("a copy between devices");
  to_device.require_usable();
  from_device.require_usable();
  const backend::Copy command = checked_copy(destination, to, source, from);
  if (command.size == 0) return;
  begin(stream, uses, work_of(stream, "copy", &destination, &source));
  stream.queue().copy_between(to_device.backend(), from_device.backend(), command);
}

void fill(Stream& stream, const cupola_slice& destination, const cupola_arg& value) {
  stream.device().require_usable();
  BufferUses uses(&stream.device());
  const Address address = resolve_destination(uses, destination);
  cupola_arg storage{};
  const std::span<const std::byte> element = element_bytes(value, Type(destination.type), storage);
  const size_t size = size_in_bytes(destination);
  if (size == 0) return;

  const checking::WorkRef work = work_of(stream, "fill", &destination, nullptr);
  const size_t width = word_width(address, element.size());
  const bool repeats_one_word =
      std::equal(element.begin() + static_cast<ptrdiff_t>(width), element.end(), element.begin());
  if (repeats_one_word) return submit(stream, fill_words(address, size, element.first(width)), uses, work);

  // The device fills with words only: write one element, then keep doubling what is written.
  constexpr size_t kMostWordsFilled = 64;
  if (element.size() / width <= kMostWordsFilled) {
    for (size_t at = 0; at < element.size(); at += width) {
      submit(stream, fill_words(address + at, width, element.subspan(at, width)), uses, work);
    }
  } else {
    stream.require_running("a fill with so large an element");
    upload(stream, subslice(destination, 0, 1), element);
  }
  for (size_t done = element.size(); done < size; done *= 2) {
    submit(stream, backend::Copy{address + done, address, std::min(done, size - done)}, uses, work);
  }
}

void note_access(Stream& stream, cupola_buffer handle, cupola_access access) {
  if (access != CUPOLA_ACCESS_READ && access != CUPOLA_ACCESS_WRITE) {
    fail(CUPOLA_ERROR_INVALID_VALUE, access, " is neither CUPOLA_ACCESS_READ nor CUPOLA_ACCESS_WRITE");
  }
  stream.device().require_usable();
  const Pinned<Buffer> buffer = lookup<Buffer>(handle);
  buffer->check_use(stream.device(), access);
  const cupola_slice whole = buffer->whole(handle);
  const bool writes = access == CUPOLA_ACCESS_WRITE;
  if (writes) buffer->count_as_written();
  const auto work = work_of(stream, "a raw access", writes ? &whole : nullptr, writes ? nullptr : &whole);
  if (stream.is_capturing()) return stream.record({.buffers = {{buffer.share(), access}}, .work = work});
  buffer->access(stream, access);
  checking::admit(stream, work);
}

}  // namespace cupola
