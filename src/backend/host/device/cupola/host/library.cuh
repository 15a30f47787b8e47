// The parts of the C and C++ libraries that device code has with no #include.
#pragma once

#include <cupola/host/thread.cuh>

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

namespace cupola_host {

// Under other names, which leaves the usual ones to the source.
namespace libc {
struct Time {
  long seconds, nanoseconds;
};
extern void* output __asm__("stdout") __attribute__((visibility("default")));
int print(void* stream, const char* format, ...) __asm__("fprintf");
int format(char* text, size_t size, const char* format, ...) __asm__("snprintf");
int flush(void* stream) __asm__("fflush");
int read_clock(int clock, Time*) __asm__("clock_gettime");
int yield() __asm__("sched_yield");
void* allocate_aligned(size_t alignment, size_t size) __asm__("memalign");
void* allocate(size_t size) __asm__("__real_malloc");
void release(void* memory) __asm__("__real_free");
}  // namespace libc

// Comes before a call that takes one of the C library's locks, which a crash would leave locked. If the stack
// is nearly used up, it overflows here instead.
inline void before_locking() {
  constexpr int kStackNeeded = 32 << 10;
  static_cast<void>(*(static_cast<const volatile char*>(__builtin_frame_address(0)) - kStackNeeded));
}

// clang-format off
template <class T> struct WithoutReference { using type = T; };
template <class T> struct WithoutReference<T&> { using type = T; };
template <class T> struct WithoutReference<T&&> { using type = T; };
// clang-format on

}  // namespace cupola_host

// The linker sends a module's calls of malloc and free here.
extern "C" __attribute__((used)) inline void* __wrap_malloc(size_t size) {
  cupola_host::before_locking();
  return cupola_host::libc::allocate(size);
}
extern "C" __attribute__((used)) inline void __wrap_free(void* memory) {
  if (cupola_host::block != nullptr && cupola_host::block->one_by_one)
    return;  // it has been freed once already
  cupola_host::before_locking();
  cupola_host::libc::release(memory);
}

// Returns the number of arguments, as CUDA's does.
template <class... Args>
int printf(const char* format, Args... args) {
  namespace libc = cupola_host::libc;
  if (format == nullptr) return -1;
  cupola_host::note_effect();
  cupola_host::before_locking();
  libc::format(nullptr, 0, format, args...);  // a wild %s crashes here, with no lock held
  libc::print(libc::output, format, args...);
  libc::flush(libc::output);
  return sizeof...(args);
}

[[noreturn]] __attribute__((cold)) inline void __assertfail(const char* expression, const char* file,
                                                            unsigned line, const char* /*function*/,
                                                            size_t /*character size*/) {
  char message[1024];
  __builtin_snprintf(message, sizeof message, "%s:%u: assertion `%s` failed", file, line, expression);
  cupola_host::trap(message);
}

#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1))
#endif

// In nanoseconds, like a GPU that runs at 1 GHz.
inline long long clock64() {
  constexpr int kMonotonic = 1;
  cupola_host::libc::Time now;
  cupola_host::libc::read_clock(kMonotonic, &now);
  return now.seconds * 1000000000 + now.nanoseconds;
}
inline clock_t clock() { return clock64(); }

// CUDA allows any sleep from none to twice what was asked. What matters is that other threads run.
inline void __nanosleep(unsigned /*nanoseconds*/) {
  cupola_host::libc::yield();
  cupola_host::yield();
}

inline void* __nv_aligned_device_malloc(size_t size, size_t alignment) {
  cupola_host::before_locking();
  return cupola_host::libc::allocate_aligned(alignment, size);
}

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
