#pragma once

namespace cupola::capi {

constexpr const char* kOutOfMemoryMessage = "out of host memory";

// These work when memory has run out, and in a thread's or the process's last destructors.
void set_last_error(const char* message) noexcept;
const char* last_error() noexcept;

}  // namespace cupola::capi
