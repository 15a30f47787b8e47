#ifndef CUPOLA_CPP_ARRAY_HPP
#define CUPOLA_CPP_ARRAY_HPP

#include <cupola/cpp/arguments.hpp>
#include <cupola/cpp/shape.hpp>

namespace cupola {
inline namespace cpp {

class Array;

// A parameter for an array, which it borrows, or a number. A number of C++'s takes the other operands' type,
// so `x * 0.5` is f32 if x is. A bool, a Narrow and a cupola_arg keep their own.
class Operand {
 public:
  Operand(const Array& array) noexcept;
  Operand(const cupola_arg& raw) noexcept : raw_(raw) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Operand(Number number) noexcept {
    if constexpr (std::is_same_v<Number, bool>) {
      raw_ = cupola_arg_bool(number);
    } else if constexpr (std::is_floating_point_v<Number>) {
      raw_ = cupola_arg_real(static_cast<double>(number));
    } else if constexpr (std::is_signed_v<Number>) {
      raw_ = cupola_arg_int(number);
    } else {
      raw_ = cupola_arg_uint(number);
    }
  }
  template <class Part>
  Operand(std::complex<Part> number) noexcept : raw_(cupola_arg_complex(number.real(), number.imag())) {}
  template <cupola_type Type, class Bits>
  Operand(Narrow<Type, Bits> number) noexcept : raw_(cupola_arg_blank(CUPOLA_ARG_SCALAR, Type)) {
    std::memcpy(&raw_.value, &number.bits, sizeof number.bits);
  }

  const cupola_arg& get() const noexcept { return raw_; }
  // Null for a number.
  const Array* array() const noexcept { return array_; }

 private:
  cupola_arg raw_{};
  const Array* array_ = nullptr;
};

// An array, and the stream on which its operations are queued. A result takes the stream of its first array
// operand. As in Python, a copy is another name for the same elements, which `const` does not protect.
class Array {
 public:
  Array() = default;
  Array(Stream stream, cupola_array adopted) : handle_(adopted), stream_(std::move(stream)) {}
  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  // Only for a variable: `x[0] = y` would change no element, so it does not compile. Use assign.
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;
  ~Array() = default;

  // Over the memory of a Buffer or a Slice, with no copy. Without `strides` it is row-major.
  template <class Source>
  static Array from_slice(const Stream& stream, Source&& source, const Dims& shape,
                          const Dims& strides = {}) {
    if (strides.size() != 0 && strides.size() != shape.size())
      throw Error(CUPOLA_ERROR_INVALID_VALUE, "from_slice: there must be a stride for each axis");
    const cupola_slice slice = internal::lower(source);
    return {stream,
            internal::get<cupola_array>(cupola_array_from_slice, stream.get(), &slice, shape.data(),
                                        strides.size() != 0 ? strides.data() : nullptr, shape.size())};
  }
  static Array from_dlpack(const Stream& stream, DLManagedTensorVersioned* tensor) {
    return {stream, internal::get<cupola_array>(cupola_array_from_dlpack, stream.get(), tensor)};
  }

  cupola_array get() const noexcept { return handle_.get(); }
  // Gives the handle up, for each copy, without releasing it.
  cupola_array release() noexcept { return handle_.release(); }

  const Stream& stream() const noexcept { return stream_; }
  // The same array, with its operations on another stream.
  Array on(Stream other) const {
    Array moved = *this;
    moved.stream_ = std::move(other);
    return moved;
  }

  cupola_array_info info() const {
    return internal::get_info<cupola_array_info>(cupola_array_get_info, get());
  }
  cupola_type type() const { return info().type; }
  size_t rank() const { return info().rank; }
  size_t size() const { return info().count; }
  std::vector<int64_t> shape() const {
    const cupola_array_info raw = info();
    return {raw.shape, raw.shape + raw.rank};
  }
  std::vector<int64_t> strides() const {
    const cupola_array_info raw = info();
    return {raw.strides, raw.strides + raw.rank};
  }

  Array eval() const {
    check(cupola_array_eval(stream_.get(), get()));
    return *this;
  }
  std::string explain() const {
    return internal::get<const char*>(cupola_array_explain, stream_.get(), get());
  }

  // In these four the C++ type must be the array's. astype converts.

  // Into a contiguous container, such as a std::vector, in row-major order.
  template <class Host>
  void download(Host&& host) const {
    auto* first = std::data(host);
    require_type(type_of<std::remove_pointer_t<decltype(first)>>());
    check(cupola_array_download(stream_.get(), first, std::size(host) * sizeof *first, get()));
  }
  template <class T>
  std::vector<T> to_vector() const {
    require_type(type_of<T>());
    std::vector<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>> host(size());
    check(cupola_array_download(stream_.get(), host.data(), host.size() * sizeof(T), get()));
    if constexpr (std::is_same_v<T, bool>) {  // a vector of them holds bits
      return {host.begin(), host.end()};
    } else {
      return host;
    }
  }
  // The only element.
  template <class T>
  T item() const {
    std::array<T, 1> host{};
    download(host);
    return host[0];
  }
  template <class T>
  Slice<T> as_slice() const {
    return Slice<T>(internal::get<cupola_slice>(cupola_array_get_slice, stream_.get(), get()));
  }

  // The consumer calls the tensor's deleter. Its stream is this array's: see on().
  DLManagedTensorVersioned* to_dlpack() const {
    return internal::get<DLManagedTensorVersioned*>(cupola_array_to_dlpack, stream_.get(), get());
  }

  // Views: x[0], x[range(1, -1)], x.index(kEllipsis, 0).
  template <class... Items>
  Array index(const Items&... items) const {
    const std::array<cupola_index, sizeof...(Items)> raw = {Index(items).get()...};
    return {stream_, internal::get<cupola_array>(cupola_array_index, get(), raw.data(), raw.size())};
  }
  Array operator[](const Index& item) const { return index(item); }

  void assign(const Operand& value) const { check(cupola_array_assign(stream_.get(), get(), &value.get())); }
  void assign_where(const Array& mask, const Operand& value) const {
    check(cupola_array_assign_where(stream_.get(), get(), mask.get(), &value.get()));
  }
  // What `+=` and its kin call.
  void update(cupola_op op, const Operand& operand) const {
    check(cupola_array_update(stream_.get(), op, get(), &operand.get()));
  }

 private:
  void require_type(cupola_type wanted) const {
    const cupola_type own = type();
    if (own == wanted) return;
    const std::string message =
        std::string("the array is of ") + type_info(own).name + ", but is read as " + type_info(wanted).name;
    throw Error(CUPOLA_ERROR_TYPE_MISMATCH, message.c_str());
  }

  SharedHandle<cupola_array, cupola_array_release> handle_;
  Stream stream_;
};

inline Operand::Operand(const Array& array) noexcept : raw_(cupola_arg_array(array.get())), array_(&array) {}

template <>
struct PassAs<Array> {
  static cupola_arg convert(const Array& array) noexcept { return cupola_arg_array(array.get()); }
};

// Calls `work` in a fusion scope, in which operations on shared memory fuse too. If `work` throws, the scope
// ends.
template <class Work>
void fuse(const Work& work) {
  check(cupola_fusion_begin());
  try {
    work();
  } catch (...) {
    cupola_fusion_end();
    throw;
  }
  check(cupola_fusion_end());
}

namespace internal {

// Calls a C function that takes a stream first, and gives an array.
template <class Function, class... Args>
Array make_array(Function function, const Stream& stream, Args... args) {
  return {stream, get<cupola_array>(function, stream.get(), args...)};
}

// The same for one that takes an array after its stream.
template <class Function, class... Args>
Array derive_array(Function function, const Array& array, Args... args) {
  return make_array(function, array.stream(), array.get(), args...);
}

inline std::vector<cupola_array> handles_of(const std::vector<Array>& arrays) {
  std::vector<cupola_array> handles;
  for (const Array& array : arrays) handles.push_back(array.get());
  return handles;
}

inline const Stream& stream_of(const std::vector<Array>& arrays) {
  if (arrays.empty()) throw Error(CUPOLA_ERROR_INVALID_VALUE, "the list of arrays is empty");
  return arrays.front().stream();
}

// Calls `function` with `args` and then room for `count` arrays.
template <class Function, class... Args>
std::vector<Array> make_arrays(const Stream& stream, size_t count, Function function, Args... args) {
  std::vector<cupola_array> handles(count);
  std::vector<Handle<cupola_array, cupola_array_release>> owners(count);
  std::vector<Array> arrays;
  arrays.reserve(count);
  check(function(args..., handles.data()));
  for (size_t i = 0; i < count; ++i) owners[i] = Handle<cupola_array, cupola_array_release>(handles[i]);
  for (auto& owner : owners) arrays.emplace_back(stream, owner.release());
  return arrays;
}

}  // namespace internal

// Array::eval for several, which are planned together, on the stream of the first: eval({x, v}).
inline void eval(const std::vector<Array>& arrays) {
  if (arrays.empty()) return;
  check(cupola_array_eval_all(arrays.front().stream().get(), internal::handles_of(arrays).data(),
                              arrays.size()));
}

}  // namespace cpp
}  // namespace cupola

#endif
