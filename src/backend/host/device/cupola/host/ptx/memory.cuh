// PTX's loads, stores, atomics, fences and asynchronous copies.
#pragma once

#include <cupola/host/address_spaces.cuh>
#include <cupola/host/cache_hints.cuh>
#include <cupola/host/ordered_atomics.cuh>
#include <cupola/host/ptx/floats.cuh>
#include <cupola/host/ptx/integers.cuh>

namespace cupola_host {
namespace ptx {

CUPOLA_PTX void* pointer_in(Modifiers space, u64 address) {
  if (space & dot_shared) return ::__cvta_shared_to_generic(address);
  if (space & dot_const) return ::__cvta_constant_to_generic(address);
  return space & dot_local ? ::__cvta_local_to_generic(address) : from_bits<void*>(address);
}

CUPOLA_BUILTIN u64 address_in(Modifiers space, u64 generic) {
  const void* const pointer = from_bits<void*>(generic);
  if (space & dot_shared) return ::__cvta_generic_to_shared(pointer);
  if (space & dot_const) return ::__cvta_generic_to_constant(pointer);
  return space & dot_local ? ::__cvta_generic_to_local(pointer) : generic;
}

CUPOLA_BUILTIN bool is_in(Modifiers space, u64 generic) {
  const void* const pointer = from_bits<void*>(generic);
  if (space & dot_shared) return ::__isShared(pointer);
  if (space & dot_const) return ::__isConstant(pointer);
  return space & dot_local ? ::__isLocal(pointer) : ::__isGlobal(pointer);
}

// Code with volatile accesses spins, or counts on a warp's lanes moving together. So the others run first.
template <class T, int Count>
CUPOLA_PTX Vector<T, Count> load(Modifiers modifiers, const void* address) {
  const auto* const place = static_cast<const Vector<T, Count>*>(address);
  if (modifiers & dot_volatile) yield();
  if (modifiers & (dot_cg | dot_cv)) may_be_spinning();
  if (modifiers & (dot_volatile | dot_cg | dot_cv)) return load_anew(place);
  return *place;
}

template <class T, int Count>
CUPOLA_PTX void store(Modifiers modifiers, void* address, Vector<T, Count> value) {
  auto* const place = static_cast<Vector<T, Count>*>(address);
  if (modifiers & dot_volatile) yield();
  if (modifiers & (dot_volatile | dot_cg | dot_wt)) return store_through(place, value);
  *place = value;
}

template <class T, class Change>
T update(Modifiers modifiers, void* address, Atomic operation, Change change) {
  const int order = modifiers & dot_acq_rel   ? __NV_ATOMIC_ACQ_REL
                    : modifiers & dot_acquire ? __NV_ATOMIC_ACQUIRE
                    : modifiers & dot_release ? __NV_ATOMIC_RELEASE
                                              : __NV_ATOMIC_RELAXED;
  const int scope = modifiers & (dot_cta | dot_cluster) ? __NV_THREAD_SCOPE_BLOCK
                    : modifiers & dot_sys               ? __NV_THREAD_SCOPE_SYSTEM
                                                        : __NV_THREAD_SCOPE_DEVICE;
  return from_bits<T>(
      ordered_update(static_cast<Unsigned<T>*>(address), operation, order, scope,
                     [=](Unsigned<T> old) -> Unsigned<T> { return to_bits(change(from_bits<T>(old))); }));
}

// As on a GPU, each element of a vector is a separate atomic.
template <class T, int Count, class Change>
Vector<T, Count> update_each(Modifiers modifiers, void* address, Atomic operation, Vector<T, Count> values,
                             Change change) {
  for (int i = 0; i < Count; ++i) {
    const T value = values.at[i];
    values.at[i] = update<T>(modifiers, static_cast<T*>(address) + i, operation,
                             [=](T old) { return change(old, value); });
  }
  return values;
}

template <class T, int Count>
Vector<T, Count> atomic_load(Modifiers modifiers, void* address) {
  return update_each(modifiers, address, Atomic::load, Vector<T, Count>{}, [](T old, T) { return old; });
}

template <class T, int Count>
void atomic_store(Modifiers modifiers, void* address, Vector<T, Count> values) {
  update_each(modifiers, address, Atomic::exchange, values, [](T, T value) { return value; });
}

template <class T, int Count>
Vector<T, Count> atomic_sum(Modifiers modifiers, void* address, Vector<T, Count> values) {
  return update_each(modifiers, address, Atomic::update, values,
                     [](T old, T value) { return apply<Add>(0, old, value); });
}

template <class T>
T atomic_integer(Modifiers modifiers, void* address, T value) {
  return update<T>(modifiers, address, modifiers & dot_exch ? Atomic::exchange : Atomic::update,
                   [=](T old) { return combine(modifiers, old, value); });
}

template <class T>
T compare_and_swap(Modifiers modifiers, void* address, T expected, T value) {
  return update<T>(modifiers, address, Atomic::compare_and_swap,
                   [=](T old) { return old == expected ? value : old; });
}

CUPOLA_BUILTIN void fence(Modifiers modifiers) {
  modifiers&(dot_cta | dot_cluster) ? ::__threadfence_block() : ::__threadfence();
}

// The host makes each copy at once. Only the checker follows when a GPU would have finished it.
#ifdef CUPOLA_CHECKED
CUPOLA_CALLS_LIBRARY void note_copy(void* to, u32 size) {
  CUPOLA_NOTE_FRAME();
  block->checks->start_copy(block, to, size);
}
CUPOLA_UNCHECKED void commit_copies() { block->checks->commit_copies(block); }
CUPOLA_UNCHECKED void await_copies(int groups_left) { block->checks->await_copies(block, groups_left); }
#else
inline void note_copy(void*, u32) {}
inline void commit_copies() {}
inline void await_copies(int) {}
#endif

template <int Words>
CUPOLA_PTX void copy_words(void* to, const void* from, u32 source_size) {
  Vector<u32, Words> value{};
  if (source_size >= sizeof value) {
    value = load<u32, Words>(0, from);
  } else {
    for (u32 i = 0; i < source_size; ++i)
      value.at[i / 4] |= u32{static_cast<const u8*>(from)[i]} << i % 4 * 8;
  }
  store(0, to, value);
}

// Zeros stand for the bytes past `source_size`.
CUPOLA_PTX void copy_async(void* to, const void* from, u32 size, u32 source_size) {
  if (size == 4) copy_words<1>(to, from, source_size);
  if (size == 8) copy_words<2>(to, from, source_size);
  if (size == 16) copy_words<4>(to, from, source_size);
  note_copy(to, size);
}

}  // namespace ptx
}  // namespace cupola_host
