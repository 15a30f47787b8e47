#ifndef CUPOLA_CPP_BINARY_HPP
#define CUPOLA_CPP_BINARY_HPP

#include <cupola/cpp/module.hpp>

namespace cupola {
inline namespace cpp {

class Binary : public Handle<cupola_binary, cupola_binary_release> {
 public:
  using Handle::Handle;

  static Binary compile(const std::string& architecture, const std::string& source,
                        const CompileOptions& options = {}) {
    return Binary(
        internal::compile<cupola_binary>(cupola_binary_compile, architecture.c_str(), source, options));
  }
  static Binary compile_file(const std::string& architecture, const std::string& path,
                             const CompileOptions& options = {}) {
    return Binary(
        internal::compile<cupola_binary>(cupola_binary_compile_file, architecture.c_str(), path, options));
  }

  // The cubin, for Module::load. It lives as long as the handle.
  std::string_view image() const {
    const cupola_binary_info raw = info();
    return {static_cast<const char*>(raw.image), raw.image_size};
  }
  std::string log() const { return info().log; }

  size_t kernel_count() const { return info().kernel_count; }
  cupola_kernel_info kernel_info(size_t index) const {
    return internal::get_info<cupola_kernel_info>(cupola_binary_get_kernel_info, get(), index);
  }
  Signature kernel_signature(size_t index) const {
    return Signature(internal::get<cupola_signature>(cupola_binary_get_kernel_signature, get(), index));
  }

 private:
  cupola_binary_info info() const {
    return internal::get_info<cupola_binary_info>(cupola_binary_get_info, get());
  }
};

}  // namespace cpp
}  // namespace cupola

#endif
