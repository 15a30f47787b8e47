#include "backend/host/libcudacxx.h"

#include "base/text.h"

namespace cupola::host {
namespace {

constexpr std::string_view kStandardHeaders =
    "algorithm array bit bitset cassert cfloat climits cmath complex concepts cstddef cstdint cstdlib "
    "cstring ctime functional initializer_list iterator limits numbers numeric optional ratio span "
    "string_view tuple type_traits utility variant";

constexpr std::string_view kVersionHeader = R"(#pragma once
namespace std {}
namespace cuda { namespace std { using namespace ::std; } }
)";

// libcu++ aligns a complex number to its whole size, which shows in the layout of a struct.
constexpr std::string_view kAlignedComplex = R"(namespace cuda { namespace std {
template <class _Real>
struct alignas(2 * sizeof(_Real)) complex : ::std::complex<_Real> {
  using ::std::complex<_Real>::complex;
  constexpr complex() = default;
  constexpr complex(const ::std::complex<_Real>& __z) : ::std::complex<_Real>(__z) {}
};
} }
)";

}  // namespace

bool may_need_libcudacxx(const backend::CompileRequest& request) {
  return request.has_other_headers || request.pre_includes.size() > 1 ||
         request.source.text.find("cuda/") != std::string::npos;
}

void write_libcudacxx_stand_ins(const std::string& folder) {
  write_file(folder + "/cuda/std/version", kVersionHeader);
  for (const std::string_view name : split(kStandardHeaders, ' ')) {
    write_file(concat(folder, "/cuda/std/", name),
               concat("#pragma once\n#include <", name, ">\n#include <cuda/std/version>\n",
                      name == "complex" ? kAlignedComplex : ""));
  }
}

}  // namespace cupola::host
