#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cupola::host {

// A module's assembly, ready to link: with the table of its entries, and with nothing but gcov that runs at
// load. The linker then keeps only what that table leads to, and so drops the host code. `absent` are symbols
// that refused kernels may use.
std::string with_entry_table(std::string_view assembly, std::span<const std::string> absent);

// Such assembly, as one of `count` that are linked together. It names the table, and joins it to the next
// one's.
std::string as_unit(std::string_view assembly, size_t index, size_t count);

}  // namespace cupola::host
