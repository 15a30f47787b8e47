#ifndef CUPOLA_CPP_BUFFER_HPP
#define CUPOLA_CPP_BUFFER_HPP

#include <cupola/cpp/slice.hpp>
#include <cupola/cpp/stream.hpp>
#include <vector>

namespace cupola {
inline namespace cpp {

template <class T>
class Buffer : public Handle<cupola_buffer, cupola_buffer_release> {
 public:
  using element_type = T;

  Buffer() = default;
  // Uninitialized.
  Buffer(const Stream& stream, size_t count, cupola_memory_kind memory = CUPOLA_MEMORY_POOL)
      : Buffer(internal::get<cupola_buffer>(cupola_buffer_create_in, stream.get(), memory, type_of<T>(),
                                            count)) {}
  explicit Buffer(cupola_buffer adopted)
      : Handle(adopted),
        whole_(internal::get<cupola_slice>(
            cupola_buffer_slice, adopted, size_t{0},
            internal::get_info<cupola_buffer_info>(cupola_buffer_get_info, adopted).count)) {}

  static Buffer wrap(const Context& context, uint64_t address, size_t count,
                     cupola_release_callback on_release = nullptr, void* user = nullptr) {
    return Buffer(internal::get<cupola_buffer>(cupola_buffer_wrap, context.get(), address, type_of<T>(),
                                               count, on_release, user));
  }
  static Buffer register_memory(const Context& context, T* memory, size_t count,
                                cupola_release_callback on_release = nullptr, void* user = nullptr) {
    return Buffer(internal::get<cupola_buffer>(cupola_buffer_register, context.get(), memory, type_of<T>(),
                                               count, on_release, user));
  }

  size_t size() const noexcept { return slice().size(); }
  cupola_buffer_info info() const {
    return internal::get_info<cupola_buffer_info>(cupola_buffer_get_info, get());
  }
  void access(const Stream& stream, cupola_access kind) const {
    check(cupola_buffer_access(stream.get(), get(), kind));
  }

  // A const buffer gives read-only slices.
  Slice<T> slice() noexcept { return *this ? whole_ : Slice<T>(); }
  Slice<const T> slice() const noexcept { return *this ? whole_ : Slice<T>(); }
  Slice<T> slice(size_t offset, size_t count) { return slice().subslice(offset, count); }
  Slice<const T> slice(size_t offset, size_t count) const { return slice().subslice(offset, count); }
  Chunks<T> chunks(size_t length) { return slice().chunks(length); }
  Chunks<const T> chunks(size_t length) const { return slice().chunks(length); }

  operator Slice<T>() noexcept { return slice(); }
  operator Slice<const T>() const noexcept { return slice(); }

 private:
  Slice<T> whole_;
};

namespace internal {

// The element type of a Buffer or a Slice, without const.
template <class Range>
using Element = std::remove_const_t<typename std::remove_reference_t<Range>::element_type>;

}  // namespace internal

// In these, a Buffer stands for the slice of all of it. `host` is a contiguous container, such as a
// std::vector.

template <class Destination, class Host>
void upload(const Stream& stream, Destination&& destination, const Host& host) {
  const Slice<internal::Element<Destination>> slice = destination;
  const internal::Element<Destination>* first = std::data(host);
  check(cupola_upload(stream.get(), &slice.get(), first, std::size(host) * sizeof *first));
}

template <class Host, class Source>
void download(const Stream& stream, Host&& host, const Source& source) {
  const Slice<const internal::Element<Source>> slice = source;
  internal::Element<Source>* first = std::data(host);
  check(cupola_download(stream.get(), first, std::size(host) * sizeof *first, &slice.get()));
}

template <class Source>
std::vector<internal::Element<Source>> download(const Stream& stream, const Source& source) {
  using T = internal::Element<Source>;
  if constexpr (std::is_same_v<T, bool>) {  // a vector of them holds bits
    const auto bytes = download(stream, Slice<const bool>(source).reinterpret<uint8_t>());
    return {bytes.begin(), bytes.end()};
  } else {
    std::vector<T> host(std::is_same_v<T, e2m1x2> ? source.size() / 2 : source.size());
    download(stream, host, source);
    return host;
  }
}

// A new buffer with a copy of `host`.
template <class Host>
auto to_buffer(const Stream& stream, const Host& host) {
  using T = std::remove_const_t<std::remove_pointer_t<decltype(std::data(host))>>;
  Buffer<T> buffer(stream, std::size(host) * (std::is_same_v<T, e2m1x2> ? 2 : 1));
  upload(stream, buffer, host);
  return buffer;
}

template <class Destination, class Source>
void copy(const Stream& stream, Destination&& destination, const Source& source) {
  const Slice<internal::Element<Destination>> to = destination;
  const Slice<const internal::Element<Destination>> from = source;
  check(cupola_copy(stream.get(), &to.get(), &from.get()));
}

template <class Destination, class Source>
void copy_between_devices(const Stream& stream, Destination&& destination, const Source& source) {
  const Slice<internal::Element<Destination>> to = destination;
  const Slice<const internal::Element<Destination>> from = source;
  check(cupola_copy_between_devices(stream.get(), &to.get(), &from.get()));
}

template <class Destination>
void fill(const Stream& stream, Destination&& destination, const internal::Element<Destination>& value) {
  const Slice<internal::Element<Destination>> slice = destination;
  const cupola_arg bytes = cupola_arg_bytes(&value, sizeof value);
  check(cupola_fill(stream.get(), &slice.get(), &bytes));
}

}  // namespace cpp
}  // namespace cupola

#endif
