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
  constexpr size_t kPage = 4096;
  // The prefetcher follows each page on its own, so several at once keep more reads in flight.
  constexpr size_t kStride = 4 * kPage;
  const auto copy_line = [&](size_t start) {
    for (size_t at = start; at < start + kLine; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  };
  const auto address = reinterpret_cast<uintptr_t>(to);
  done = std::min(align_up(address, kLine) - address, size);
  std::memcpy(to, from, done);
  for (; size - done >= kStride; done += kStride) {
    for (size_t line = done; line < done + kPage; line += kLine) {
      for (size_t page = 0; page < kStride; page += kPage) copy_line(line + page);
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, size - done);
}

}  // namespace cupola
