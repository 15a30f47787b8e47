// C++ names as the demangler writes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cupola {

// Leaves out anonymous namespaces, so that the result is how the source would write it. Nothing for a C
// name, or one that is too long for the C++ runtime's demangler.
std::optional<std::string> demangle(const std::string& symbol);

struct FunctionName {
  std::string name;  // "ns::scale<float, 2>"
  std::vector<std::string> params;
};
std::optional<FunctionName> demangle_function(const std::string& symbol);

// Splits at the commas that no bracket encloses, and trims each piece.
std::vector<std::string> split_list(std::string_view list);

// "ns::scale<float>" without its namespaces, or without its template arguments.
std::string_view without_scope(std::string_view name);
std::string_view without_template_arguments(std::string_view name);

// The symbol of a static variable inside a function.
std::string local_symbol(std::string_view function, std::string_view variable);
// The reverse, for a function with C++ linkage. Empty if `symbol` is not that variable's.
std::string enclosing_function(std::string_view symbol, std::string_view variable);

}  // namespace cupola
