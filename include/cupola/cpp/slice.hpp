#ifndef CUPOLA_CPP_SLICE_HPP
#define CUPOLA_CPP_SLICE_HPP

#include <cupola/cpp/types.hpp>
#include <iterator>

namespace cupola {
inline namespace cpp {

template <class T>
class Chunks;

// A range of a buffer, which it does not keep alive. A Slice<const T> is read-only.
template <class T>
class Slice {
 public:
  using element_type = T;

  Slice() = default;
  // Fails unless `raw` has elements of type T.
  explicit Slice(const cupola_slice& raw) : raw_(raw) {
    if (raw.type != type_of<T>())
      throw Error(CUPOLA_ERROR_TYPE_MISMATCH, "the slice has another element type");
    if (std::is_const_v<T>) raw_.flags |= CUPOLA_SLICE_READ_ONLY;
  }
  template <class Writable,
            class = std::enable_if_t<std::is_same_v<const Writable, T> && !std::is_const_v<Writable>>>
  Slice(const Slice<Writable>& writable) noexcept : raw_(writable.get()) {
    raw_.flags |= CUPOLA_SLICE_READ_ONLY;
  }

  const cupola_slice& get() const noexcept { return raw_; }
  size_t size() const noexcept { return raw_.count; }
  bool empty() const noexcept { return raw_.count == 0; }
  uint64_t address() const { return internal::get<uint64_t>(cupola_slice_get_address, &raw_); }
  // For pinned memory.
  T* data() const { return static_cast<T*>(internal::get<void*>(cupola_slice_get_host_pointer, &raw_)); }

  Slice subslice(size_t offset, size_t count) const {
    return Slice(internal::get<cupola_slice>(cupola_slice_subslice, &raw_, offset, count));
  }

  std::pair<Slice, Slice> split(size_t index) const {
    std::pair<Slice, Slice> parts;
    check(cupola_slice_split(&raw_, index, &parts.first.raw_, &parts.second.raw_));
    return parts;
  }

  Slice<const T> read_only() const noexcept { return *this; }

  template <class Other>
  auto reinterpret() const {
    using Result = Slice<std::conditional_t<std::is_const_v<T>, const Other, Other>>;
    return Result(internal::get<cupola_slice>(cupola_slice_reinterpret, &raw_, type_of<Other>()));
  }

  Chunks<T> chunks(size_t length) const {
    return Chunks<T>(internal::get<cupola_chunks>(cupola_slice_chunks, &raw_, length));
  }

 private:
  cupola_slice raw_{};
};

// A slice in pieces, as a random-access range. Its iterators do not refer to it.
template <class T>
class Chunks {
 public:
  class iterator {
   public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = Slice<T>;
    using reference = Slice<T>;
    using pointer = void;
    using difference_type = ptrdiff_t;

    iterator() = default;
    iterator(const cupola_chunks& chunks, size_t index)
        : chunks_(chunks), index_(static_cast<ptrdiff_t>(index)) {}

    Slice<T> operator*() const { return Chunks(chunks_)[static_cast<size_t>(index_)]; }
    Slice<T> operator[](ptrdiff_t n) const { return *(*this + n); }

    // clang-format off
    iterator& operator+=(ptrdiff_t n) { index_ += n; return *this; }
    iterator& operator-=(ptrdiff_t n) { return *this += -n; }
    iterator& operator++() { return *this += 1; }
    iterator& operator--() { return *this -= 1; }
    iterator operator++(int) { return std::exchange(*this, *this + 1); }
    iterator operator--(int) { return std::exchange(*this, *this - 1); }
    // clang-format on
    friend iterator operator+(iterator at, ptrdiff_t n) { return at += n; }
    friend iterator operator+(ptrdiff_t n, iterator at) { return at += n; }
    friend iterator operator-(iterator at, ptrdiff_t n) { return at -= n; }
    friend ptrdiff_t operator-(const iterator& a, const iterator& b) { return a.index_ - b.index_; }
    friend bool operator==(const iterator& a, const iterator& b) { return a - b == 0; }
    friend bool operator!=(const iterator& a, const iterator& b) { return a - b != 0; }
    friend bool operator<(const iterator& a, const iterator& b) { return a - b < 0; }
    friend bool operator>(const iterator& a, const iterator& b) { return a - b > 0; }
    friend bool operator<=(const iterator& a, const iterator& b) { return a - b <= 0; }
    friend bool operator>=(const iterator& a, const iterator& b) { return a - b >= 0; }

   private:
    cupola_chunks chunks_{};
    ptrdiff_t index_ = 0;
  };

  explicit Chunks(const cupola_chunks& raw) noexcept : raw_(raw) {}

  const cupola_chunks& get() const noexcept { return raw_; }
  size_t size() const { return internal::get<size_t>(cupola_chunks_count, &raw_); }
  bool empty() const noexcept { return raw_.rest.count == 0; }
  Slice<T> operator[](size_t index) const {
    return Slice<T>(internal::get<cupola_slice>(cupola_chunks_at, &raw_, index));
  }

  iterator begin() const { return {raw_, 0}; }
  iterator end() const { return {raw_, size()}; }
  auto rbegin() const { return std::make_reverse_iterator(end()); }
  auto rend() const { return std::make_reverse_iterator(begin()); }

 private:
  cupola_chunks raw_;
};

}  // namespace cpp
}  // namespace cupola

#endif
