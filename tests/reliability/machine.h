// The two devices that need no GPU, and one small module for each.
#pragma once

#include <cupola/cupola.h>

#include <string>

namespace cupola::test {

// Makes "cuda:0" the fake driver's, with a stand-in for NVRTC. Its kernels compute nothing.
void choose_fake_gpu();

// Has `add(int* values, int amount)`, which adds to one element for each thread. From source it also has
// `mirror(Span)`, which needs a barrier, and the variable `int* target`.
cupola_status load_module(cupola_context context, bool from_source, cupola_module* out);

size_t count_threads();
// Waits, for a while, until at most `count` threads are left.
void await_threads(size_t count);

}  // namespace cupola::test
