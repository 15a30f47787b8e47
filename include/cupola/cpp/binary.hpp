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

  // These make a bundle. A target is an architecture, or "host".
  static Binary bundle(const std::vector<std::string>& targets, const std::string& source,
                       const CompileOptions& options = {}) {
    return make_bundle(cupola_bundle_compile, targets, source, options);
  }
  static Binary bundle_file(const std::vector<std::string>& targets, const std::string& path,
                            const CompileOptions& options = {}) {
    return make_bundle(cupola_bundle_compile_file, targets, path, options);
  }
  static Binary bundle(const std::vector<std::string>& targets, const Module& module) {
    return Binary(internal::get<cupola_binary>(
        cupola_bundle_from_module, internal::pointers_to(targets).data(), targets.size(), module.get()));
  }
  static Binary open_bundle(std::string_view image) {
    return Binary(internal::get<cupola_binary>(cupola_bundle_open, image.data(), image.size()));
  }

  // The cubin or the bundle, for Module::load. It lives as long as the handle.
  std::string_view image() const {
    const cupola_binary_info raw = info();
    return {static_cast<const char*>(raw.image), raw.image_size};
  }
  std::string log() const { return info().log; }
  std::vector<std::string> targets() const {
    const cupola_binary_info raw = info();
    return {raw.targets, raw.targets + raw.target_count};
  }

  size_t kernel_count() const { return info().kernel_count; }
  cupola_kernel_info kernel_info(size_t index) const {
    return internal::get_info<cupola_kernel_info>(cupola_binary_get_kernel_info, get(), index);
  }
  Signature kernel_signature(size_t index) const {
    return Signature(internal::get<cupola_signature>(cupola_binary_get_kernel_signature, get(), index));
  }

 private:
  static Binary make_bundle(decltype(cupola_bundle_compile)* function,
                            const std::vector<std::string>& targets, const std::string& input,
                            const CompileOptions& options) {
    return Binary(internal::with_raw(options, [&](const auto* raw) {
      return internal::get<cupola_binary>(function, internal::pointers_to(targets).data(), targets.size(),
                                          input.c_str(), raw);
    }));
  }

  cupola_binary_info info() const {
    return internal::get_info<cupola_binary_info>(cupola_binary_get_info, get());
  }
};

}  // namespace cpp
}  // namespace cupola

#endif
