// Prints what the compiler makes of each name in things.inc, with types in Rust's notation.
#include <cupola/cupola.h>

#include <iostream>
#include <string>
#include <type_traits>
#include <typeinfo>

namespace {

template <class T>
std::string describe();

template <class Result, class... Parameters>
std::string describe_function(Result (* /*function*/)(Parameters...)) {
  std::string list;
  ((list += (list.empty() ? "" : ", ") + describe<Parameters>()), ...);
  return "fn(" + list + ")" + (std::is_void_v<Result> ? "" : " -> " + describe<Result>());
}

template <class T>
std::string describe() {
  using Pointee = std::remove_pointer_t<T>;
  if constexpr (std::is_function_v<Pointee>) {
    return describe_function(T{});
  } else if constexpr (std::is_pointer_v<T>) {
    return (std::is_const_v<Pointee> ? "*const " : "*mut ") + describe<std::remove_const_t<Pointee>>();
  } else if constexpr (std::is_array_v<T>) {
    return "[" + describe<std::remove_extent_t<T>>() + "; " + std::to_string(std::extent_v<T>) + "]";
  } else if constexpr (std::is_void_v<T>) {
    return "c_void";
  } else if constexpr (std::is_floating_point_v<T>) {
    return "f" + std::to_string(8 * sizeof(T));
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? "i" : "u") + std::to_string(8 * sizeof(T));
  } else {
    const std::string mangled = typeid(T*).name();  // "P12cupola_slice"
    return mangled.substr(mangled.find_first_not_of("P0123456789"));
  }
}

}  // namespace

#define PRINT_CONSTANT(name) std::cout << #name " = " << (name) << '\n'
#define PRINT_FUNCTION(name) std::cout << #name ": " << describe<decltype(&(name))>() << '\n'
#define PRINT_ALIAS(name) std::cout << #name ": " << describe<name>() << '\n'
#define PRINT_LAYOUT(name) std::cout << #name ": " << sizeof(name) << " aligned to " << alignof(name) << '\n'
#define PRINT_FIELD(name, field)                                                     \
  std::cout << #name "." #field ": " << describe<decltype(name{}.field)>() << " at " \
            << offsetof(name, field) << '\n'

int main() {
#include "things.inc"
}
