// The part of hooks.cuh that only a checked module has: the C library's copies, what UBSan's checks call when
// they fail, and the descriptions of __shared__ variables.
#pragma once

namespace cupola_host {

namespace libc {
void* move(void*, const void*, size_t) __asm__("__real_memmove");
void* fill(void*, int, size_t) __asm__("__real_memset");
}  // namespace libc

// The start of the data that UBSan passes, which is the same for both compilers.
struct FailedCheck {
  struct Type {
    unsigned short kind;
    unsigned short info;  // of an integer: twice the logarithm of its bits, and one more if it is signed
    char name[1];
  };

  const char* file;
  unsigned line, column;
  const Type* type;
  union {
    const Type* index_type;
    unsigned char log_alignment;
  };
};

template <class T>
struct Axes {
  static constexpr unsigned long stride(unsigned) { return 0; }
};
template <class T, unsigned long Count>
struct Axes<T[Count]> {
  static constexpr unsigned long stride(unsigned axis) {
    return axis == 0 ? sizeof(T) : Axes<T>::stride(axis - 1);
  }
};

template <class T>
constexpr SharedArray shared_array(const char* name, const volatile void* (*locate)()) {
  return {name,
          locate,
          sizeof(T),
          {Axes<T>::stride(0), Axes<T>::stride(1), Axes<T>::stride(2), Axes<T>::stride(3)}};
}

}  // namespace cupola_host

// The linker sends a module's calls to the __wrap_ names, and newer versions of Clang call the __tsan_ ones.
#define CUPOLA_COPY_HOOK(name)                                      \
  CUPOLA_HOOK void* name(void* to, const void* from, size_t size) { \
    CUPOLA_RANGE(from, size, load);                                 \
    CUPOLA_RANGE(to, size, store);                                  \
    return cupola_host::libc::move(to, from, size);                 \
  }
#define CUPOLA_MEMORY_HOOKS(prefix)                                   \
  CUPOLA_COPY_HOOK(prefix##memcpy)                                    \
  CUPOLA_COPY_HOOK(prefix##memmove)                                   \
  CUPOLA_HOOK void* prefix##memset(void* to, int byte, size_t size) { \
    CUPOLA_RANGE(to, size, store);                                    \
    return cupola_host::libc::fill(to, byte, size);                   \
  }

CUPOLA_MEMORY_HOOKS(__wrap_)
CUPOLA_MEMORY_HOOKS(__tsan_)

#undef CUPOLA_MEMORY_HOOKS
#undef CUPOLA_COPY_HOOK

CUPOLA_HOOK void __ubsan_handle_divrem_overflow(void*, void*, void*) {
  cupola_host::note_undefined(cupola_host::Undefined::division_by_zero);
}
CUPOLA_HOOK void __ubsan_handle_shift_out_of_bounds(void*, void*, void*) {
  cupola_host::note_undefined(cupola_host::Undefined::wide_shift);
}
CUPOLA_HOOK void __ubsan_handle_float_cast_overflow(void*, void*) {
  cupola_host::note_undefined(cupola_host::Undefined::cast_out_of_range);
}

CUPOLA_HOOK void __ubsan_handle_out_of_bounds(void* data, void* value) {
  const auto& check = *static_cast<const cupola_host::FailedCheck*>(data);
  constexpr unsigned short kInt = 2 * 5 + 1;
  const auto index = reinterpret_cast<long>(value);
  cupola_host::note_undefined(cupola_host::Undefined::index_out_of_bounds,
                              check.index_type->info == kInt ? static_cast<int>(index) : index,
                              check.type->name);
}

CUPOLA_HOOK void __ubsan_handle_type_mismatch_v1(void* data, void* pointer) {
  using namespace cupola_host;
  const auto& check = *static_cast<const FailedCheck*>(data);
  const auto address = reinterpret_cast<unsigned long>(pointer);
  const bool is_misaligned = address % (1UL << check.log_alignment) != 0;
  // A GPU keeps most local arrays in registers, which have no alignment.
  if (is_misaligned && pointer > __builtin_frame_address(0) && pointer < stack_top()) return;
  note_undefined(is_misaligned ? Undefined::misaligned : Undefined::outside_object,
                 static_cast<long>(address), check.type->name);
}
