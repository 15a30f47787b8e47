// A module's kernels and variables, and the loop that runs a block's threads. The translator adds an entry
// for each definition. Entries are constants, since no initializer of a module ever runs.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

// The first of __launch_bounds__'s arguments.
constexpr unsigned long max_threads(unsigned long threads, unsigned long = 0, unsigned long = 0) {
  return threads;
}

// A reference is passed as a pointer.
template <class T>
struct Stored {
  using type = T;
  CUPOLA_IN_FRAME static const T& load(const unsigned char* place) {
    return *reinterpret_cast<const T*>(place);
  }
};
template <class T>
struct Stored<T&> {
  using type = T*;
  CUPOLA_IN_FRAME static T& load(const unsigned char* place) { return **reinterpret_cast<T* const*>(place); }
};

template <class... Params>
struct Layout {
  unsigned long offsets[sizeof...(Params) + 1] = {};  // the last is the end

  constexpr Layout() {
    const unsigned long sizes[] = {sizeof(typename Stored<Params>::type)..., 0};
    const unsigned long alignments[] = {alignof(typename Stored<Params>::type)..., 1};
    unsigned long end = 0;
    for (unsigned long i = 0; i <= sizeof...(Params); ++i) {
      offsets[i] = (end + alignments[i] - 1) / alignments[i] * alignments[i];
      end = offsets[i] + sizes[i];
    }
  }
};

template <unsigned long... Positions>
struct Sequence {};
#ifdef __clang__
template <class, unsigned long... Positions>
struct MakeSequence : Sequence<Positions...> {};
template <unsigned long Count>
using SequenceOf = __make_integer_seq<MakeSequence, unsigned long, Count>;
#else
template <unsigned long Count>
using SequenceOf = Sequence<__integer_pack(Count)...>;
#endif

// Each thread of a block that starts here has a global index that fits an int.
constexpr unsigned kLastInlinedOrigin = __INT_MAX__ - 1024;

CUPOLA_IN_FRAME void enter_block(Block* current, bool with_names) {
  block = current;
  names_threads = with_names;
#ifdef CUPOLA_CHECKED
  atomic_scope = Scope::device;  // the checker may have ended the last launch inside an atomic
#endif
  gridDim = {current->grid_dim.x, current->grid_dim.y, current->grid_dim.z};
  blockDim = {current->block_dim.x, current->block_dim.y, current->block_dim.z};
  blockIdx = {current->block_index.x, current->block_index.y, current->block_index.z};
}

template <class Function>
struct Kernel;

template <class... Params>
struct Kernel<void (*)(Params...)> {
  using Function = void (*)(Params...);
  static constexpr Layout<Params...> layout() { return {}; }
  static_assert(layout().offsets[sizeof...(Params)] <= 32764,
                "a kernel's parameters may take at most 32764 bytes");

  // `Known` is the kernel, to be inlined, or null for a call through Block::function.
  template <Function Known>
  CUPOLA_UNINSTRUMENTED __attribute__((always_inline)) static void run_threads(Block* current,
                                                                               Params... params) {
    const Function unknown = reinterpret_cast<Function>(const_cast<void*>(current->function));
    const Index size = current->block_dim;
    unsigned x = 0, y = 0, z = 0;
    if (const unsigned first = current->first_thread) {
      x = first % size.x;
      y = first / size.x % size.y;
      z = first / size.x / size.y;
    }
    // The counter is the int that most kernels compute, blockIdx.x * blockDim.x + threadIdx.x. It cannot
    // wrap, so g++ splits the loop at `if (i < n)` and vectorizes it without masks, which are slow on AMD.
    const unsigned origin = Known != nullptr ? blockIdx.x * blockDim.x : 0;
    for (; z < size.z; ++z, y = 0) {
      for (; y < size.y; ++y, x = 0) {
        for (int global = origin + x; global < static_cast<int>(origin + size.x); ++global) {
          start_thread(current, global - static_cast<int>(origin), y, z);
          if (Known != nullptr) {
            Known(params...);
          } else {
            unknown(params...);
          }
          if (has_waited(current)) return;
        }
      }
    }
  }

  template <Function Known, unsigned long... Positions>
  CUPOLA_UNINSTRUMENTED __attribute__((always_inline)) static void unpack(Block* current,
                                                                          Sequence<Positions...>) {
    constexpr Layout<Params...> kLayout = layout();
    run_threads<Known>(current, Stored<Params>::load(current->params + kLayout.offsets[Positions])...);
  }

  template <Function Known>
  CUPOLA_UNINSTRUMENTED __attribute__((noinline)) static void run(Block* current) {
    if (Known != nullptr &&
        (current->one_by_one || current->block_index.x * current->block_dim.x > kLastInlinedOrigin)) {
      return run<nullptr>(current);
    }
#ifdef CUPOLA_HOOKED
    if (current->first_thread == 0) {
      enter_block(current, true);
      current->thread_index = &threadIdx;
    }
#else
    enter_block(current, Known == nullptr);
#endif
    unpack<Known>(current, SequenceOf<sizeof...(Params)>{});
  }

  template <Function Address, Function Known>
  static constexpr EntryOf<Function> entry(const char* instantiation = nullptr) {
    return {Address, &cupola_probe<typename cupola_probing::describe<Function>::type>, &run<Known>,
            instantiation, 0};
  }
};

// g++ keeps `__restrict__` in a type that comes from decltype.
// clang-format off
template <class T> struct Unrestricted { using type = T; };
template <class T> struct Unrestricted<T* __restrict__> { using type = T*; };
template <class T> struct Unrestricted<T* const __restrict__> { using type = T*; };
template <class T> struct Unrestricted<T& __restrict__> { using type = T&; };
// clang-format on

template <class... Params>
constexpr auto template_entry() {
  return Kernel<void (*)(typename Unrestricted<Params>::type...)>::template entry<nullptr, nullptr>();
}

template <class T>
constexpr EntryOf<T*> variable_entry(T* address, unsigned long constant_bytes,
                                     const char* instantiation = nullptr) {
  return {address, &cupola_probe<decltype(cupola_probing::of_variable(address))>, nullptr, instantiation,
          constant_bytes};
}

template <class T>
struct Variable {
  template <T* Address, T*>
  static constexpr EntryOf<T*> entry(const char* instantiation) {
    return variable_entry(Address, 0, instantiation);
  }
};

// Deduction drops noexcept from a kernel's type.
template <class... Params>
Kernel<void (*)(Params...)> entity_like(void (*)(Params...));
template <class T, class = decltype(sizeof(T[1]))>
Variable<T> entity_like(T*);

}  // namespace cupola_host
