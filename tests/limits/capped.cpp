#include "limits/capped.h"

#include <sys/resource.h>

#include <filesystem>

namespace cupola::test {
namespace {

constexpr rlim_t kProcessorSecondsCap = 60;

void cap(int resource, rlim_t most) {
  rlimit limit{};
  ASSERT_EQ(getrlimit(resource, &limit), 0);
  limit.rlim_cur = std::min(most, limit.rlim_max);
  ASSERT_EQ(setrlimit(resource, &limit), 0);
}

}  // namespace

void Capped::within_caps(const std::function<void()>& body) {
  in_new_process([&] {
    const ScopedVariable threads("CUPOLA_THREADS", "2");  // each thread's stack counts
    context = Context("auto");
    stream = Stream(context);
    cap(RLIMIT_DATA, kMemoryCap);  // not the address space, of which a GPU's driver reserves terabytes
    cap(RLIMIT_CPU, kProcessorSecondsCap);
    cap(RLIMIT_CORE, 0);
    body();
  });
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  all.reserve(text.size() * count);
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

std::string save_zeros(const std::string& path, size_t size) {
  std::filesystem::resize_file(save(path, ""), size);
  return path;
}

}  // namespace cupola::test
