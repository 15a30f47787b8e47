// The parts of the C and C++ libraries that device code has under NVRTC with no #include.
#pragma once

typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef long clock_t;
typedef __builtin_va_list va_list;

#define NULL 0
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define va_end(list) __builtin_va_end(list)
#define alloca(size) __builtin_alloca(size)

extern "C" {
void* memcpy(void*, const void*, size_t);
void* memset(void*, int, size_t);
void* malloc(size_t);
void free(void*);
}

#include <cupola/host/library.cuh>

#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1))
#endif

namespace cupola_host {

// clang-format off
template <class T> struct WithoutReference { using type = T; };
template <class T> struct WithoutReference<T&> { using type = T; };
template <class T> struct WithoutReference<T&&> { using type = T; };
// clang-format on

}  // namespace cupola_host

namespace std {

enum class align_val_t : size_t {};

template <class T>
constexpr typename cupola_host::WithoutReference<T>::type&& move(T&& value) noexcept {
  return static_cast<typename cupola_host::WithoutReference<T>::type&&>(value);
}
template <class T>
constexpr T&& forward(typename cupola_host::WithoutReference<T>::type& value) noexcept {
  return static_cast<T&&>(value);
}
template <class T>
constexpr T&& forward(typename cupola_host::WithoutReference<T>::type&& value) noexcept {
  return static_cast<T&&>(value);
}

template <class T>
class initializer_list {
 public:
  using value_type = T;
  using reference = const T&;
  using const_reference = const T&;
  using size_type = ::size_t;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr initializer_list() noexcept : first_(nullptr), size_(0) {}
  constexpr size_type size() const noexcept { return size_; }
  constexpr iterator begin() const noexcept { return first_; }
  constexpr iterator end() const noexcept { return first_ + size_; }

 private:
  constexpr initializer_list(iterator first, size_type size) : first_(first), size_(size) {}

  iterator first_;
  size_type size_;
};

}  // namespace std

// Always inlined: a symbol by one of these names would be bound to the process's own.
#define CUPOLA_INLINED __attribute__((always_inline)) inline
#define CUPOLA_ALLOCATORS(new, delete)                                                           \
  inline void* operator new(size_t, void* place) noexcept { return place; }                      \
  inline void operator delete(void*, void*) noexcept {}                                          \
  CUPOLA_INLINED void* operator new(size_t size) { return malloc(size); }                        \
  CUPOLA_INLINED void* operator new(size_t size, std::align_val_t alignment) {                   \
    return __nv_aligned_device_malloc(size, static_cast<size_t>(alignment));                     \
  }                                                                                              \
  CUPOLA_INLINED void operator delete(void* memory) noexcept { free(memory); }                   \
  CUPOLA_INLINED void operator delete(void* memory, size_t) noexcept { free(memory); }           \
  CUPOLA_INLINED void operator delete(void* memory, std::align_val_t) noexcept { free(memory); } \
  CUPOLA_INLINED void operator delete(void* memory, size_t, std::align_val_t) noexcept { free(memory); }

CUPOLA_ALLOCATORS(new, delete)
CUPOLA_ALLOCATORS(new[], delete[])

#undef CUPOLA_ALLOCATORS
#undef CUPOLA_INLINED

// Modules are linked with no C++ runtime. An abstract class's table names the first of these. The second
// would queue a __shared__ variable's destructor, which CUDA requires to be empty.
__asm__(".weak __cxa_pure_virtual");
extern "C" __attribute__((used)) inline int __cxa_thread_atexit(void (*)(void*), void*, void*) noexcept {
  return 0;
}
