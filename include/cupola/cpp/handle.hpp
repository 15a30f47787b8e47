#ifndef CUPOLA_CPP_HANDLE_HPP
#define CUPOLA_CPP_HANDLE_HPP

#include <cupola/cupola.h>

#include <memory>
#include <stdexcept>
#include <utility>

namespace cupola {
// The library's own classes have the same names. This keeps the two apart in a program that links both.
inline namespace cpp {

class Error : public std::runtime_error {
 public:
  Error(cupola_status status, const char* message) : std::runtime_error(message), status_(status) {}
  cupola_status status() const noexcept { return status_; }

 private:
  cupola_status status_;
};

inline void check(cupola_status status) {
  if (status != CUPOLA_OK) throw Error(status, cupola_last_error());
}

// Owns a C handle, or none.
template <class Raw, cupola_status (*Release)(Raw)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Raw adopted) noexcept : raw_(adopted) {}
  Handle(Handle&& other) noexcept : raw_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    Release(std::exchange(raw_, other.release()));
    return *this;
  }
  ~Handle() { Release(raw_); }

  Raw get() const noexcept { return raw_; }
  // Gives the handle up without releasing it.
  Raw release() noexcept { return std::exchange(raw_, nullptr); }
  explicit operator bool() const noexcept { return raw_ != nullptr; }

 private:
  Raw raw_ = nullptr;
};

// As Handle, but a copy is another name for the same handle, and the last of them releases it.
template <class Raw, cupola_status (*Release)(Raw)>
class SharedHandle {
 public:
  SharedHandle() = default;
  explicit SharedHandle(Raw adopted) : owner_(std::make_shared<Owner>(Owner(adopted))) {}

  Raw get() const noexcept { return owner_ ? owner_->get() : nullptr; }
  // Gives the handle up, for each copy, without releasing it.
  Raw release() noexcept { return owner_ ? owner_->release() : nullptr; }
  explicit operator bool() const noexcept { return get() != nullptr; }

 private:
  using Owner = Handle<Raw, Release>;
  std::shared_ptr<Owner> owner_;
};

namespace internal {

// Calls a C function whose last parameter is its output, and returns that.
template <class Result, class Function, class... Args>
Result get(Function function, Args... args) {
  Result result{};
  check(function(args..., &result));
  return result;
}

template <class Info, class Function, class... Args>
Info get_info(Function function, Args... args) {
  Info info{};
  info.struct_size = sizeof info;
  check(function(args..., &info));
  return info;
}

}  // namespace internal
}  // namespace cpp
}  // namespace cupola

#endif
