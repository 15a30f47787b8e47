#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cupola::host {

// A kernel with __launch_bounds__ gets a static array of this name, with one byte for each thread allowed.
// The symbol table then has the bound of every instantiation.
constexpr std::string_view kLaunchBoundsVariable = "cupola_launch_bounds";

// Source to append before preprocessing, which `translate` turns into these instantiations.
std::string instantiation_requests(std::span<const std::string> instantiations);

// Whether anything outside the supplied headers is `volatile`.
bool uses_volatile(std::string_view preprocessed);

// Turns preprocessed CUDA into C++ that needs only the prelude, with every line where it was.
std::string translate(std::string_view preprocessed, bool may_inline_kernels = true);

}  // namespace cupola::host
