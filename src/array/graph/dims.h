#pragma once

#include <cupola/array.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

namespace cupola::array {

// A number for each axis. Recording one operation moves dozens of these, so the usual few are held inline,
// and move as plain words.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int64_t> values) { append(values); }
  explicit Dims(std::span<const int64_t> values) { append(values); }
  Dims(const Dims& other)
      : size_(other.size_),
        few_(other.few_),
        many_(other.many_ != nullptr ? std::make_unique<Many>(*other.many_) : nullptr) {}
  Dims(Dims&& other) noexcept
      : size_(std::exchange(other.size_, 0)), few_(other.few_), many_(std::move(other.many_)) {}
  Dims& operator=(Dims other) noexcept {
    size_ = other.size_;
    few_ = other.few_;
    many_ = std::move(other.many_);
    return *this;
  }

  static Dims filled(size_t size, int64_t value) {
    Dims dims;
    while (dims.size() < size) dims.push_back(value);
    return dims;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const int64_t* data() const { return begin(); }
  int64_t* begin() { return many_ != nullptr ? many_->data() : few_.data(); }
  int64_t* end() { return begin() + size_; }
  const int64_t* begin() const { return many_ != nullptr ? many_->data() : few_.data(); }
  const int64_t* end() const { return begin() + size_; }

  int64_t& operator[](size_t axis) { return begin()[axis]; }
  int64_t operator[](size_t axis) const { return begin()[axis]; }
  int64_t& back() { return end()[-1]; }
  int64_t back() const { return end()[-1]; }
  std::span<const int64_t> first(size_t count) const { return {begin(), count}; }
  std::span<const int64_t> from(size_t axis) const { return {begin() + axis, end()}; }

  // Callers check a rank before they build it.
  void push_back(int64_t value) {
    if (many_ == nullptr && size_ == few_.size())
      std::ranges::copy(few_, (many_ = std::make_unique<Many>())->begin());
    (many_ != nullptr ? many_->at(size_) : few_[size_]) = value;
    ++size_;
  }
  void append(std::span<const int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }
  void insert(size_t axis, int64_t value) {
    push_back(value);
    std::rotate(begin() + axis, end() - 1, end());
  }
  void erase(size_t axis) {
    std::copy(begin() + axis + 1, end(), begin() + axis);
    --size_;
  }

  bool operator==(const Dims& other) const {
    return std::equal(begin(), end(), other.begin(), other.end(), std::equal_to());
  }

 private:
  using Many = std::array<int64_t, CUPOLA_MAX_RANK>;

  size_t size_ = 0;
  std::array<int64_t, 4> few_{};
  std::unique_ptr<Many> many_;
};

}  // namespace cupola::array
