#pragma once

#include <ranges>

#include "array/graph/dims.h"
#include "array/graph/operation.h"

namespace cupola::array {

// Hashes numbers, lists and plain structs. It takes a struct's members by structured binding, so one that is
// added is either hashed or fails to compile.
class Fingerprint {
 public:
  void clear() { words_.clear(); }
  Digest digest() const {
    return digest_of({reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(int64_t)});
  }

  template <class... Values>
  void add(const Values&... values) {
    (put(values), ...);
  }

 private:
  struct AnyMember {
    template <class T>
    operator T() const;  // NOLINT(google-explicit-constructor): it only counts members
  };

  template <class T>
  void put(const LaunchParameter<T>& /*parameter*/) {}
  void put(const OpRef& op) { add(op->identity[0], op->identity[1]); }
  template <class... Alternatives>
  void put(const std::variant<Alternatives...>& variant) {
    put(variant.index());
    std::visit([this](const auto& alternative) { this->put(alternative); }, variant);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      words_.push_back(static_cast<int64_t>(value));
    } else if constexpr (std::ranges::range<T>) {
      put(value.size());
      for (const auto& each : value) put(each);
    } else if constexpr (requires { T{AnyMember(), AnyMember(), AnyMember(), AnyMember(), AnyMember()}; }) {
      const auto& [first, second, third, fourth, fifth] = value;
      add(first, second, third, fourth, fifth);
    } else if constexpr (requires { T{AnyMember(), AnyMember(), AnyMember(), AnyMember()}; }) {
      const auto& [first, second, third, fourth] = value;
      add(first, second, third, fourth);
    } else if constexpr (requires { T{AnyMember(), AnyMember(), AnyMember()}; }) {
      const auto& [first, second, third] = value;
      add(first, second, third);
    } else if constexpr (requires { T{AnyMember(), AnyMember()}; }) {
      const auto& [first, second] = value;
      add(first, second);
    } else if constexpr (!std::is_empty_v<T>) {
      const auto& [only] = value;
      put(only);
    }
  }

  std::vector<int64_t> words_;
};

}  // namespace cupola::array
