#include "base/copy.h"

#include <algorithm>
#include <cstring>

#include "base/checked.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace cupola {

void copy_past_cache(void* destination, const void* source, size_t size) {
  auto* to = static_cast<std::byte*>(destination);
  const auto* from = static_cast<const std::byte*>(source);
  size_t done = 0;
#ifdef __x86_64__
  constexpr size_t kLine = 64;
  const auto address = reinterpret_cast<uintptr_t>(to);
  done = std::min(align_up(address, kLine) - address, size);
  std::memcpy(to, from, done);
  for (; size - done >= kLine; done += kLine) {
    for (size_t at = done; at < done + kLine; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, size - done);
}

}  // namespace cupola
