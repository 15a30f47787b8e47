#ifndef CUPOLA_CPP_MODULE_HPP
#define CUPOLA_CPP_MODULE_HPP

#include <cupola/cpp/arguments.hpp>
#include <optional>
#include <string_view>

namespace cupola {
inline namespace cpp {

class Signature : public Handle<cupola_signature, cupola_signature_release> {
 public:
  using Handle::Handle;
  explicit Signature(const std::string& types)
      : Handle(internal::get<cupola_signature>(cupola_signature_parse, types.c_str())) {}

  cupola_signature_info info() const {
    return internal::get_info<cupola_signature_info>(cupola_signature_get_info, get());
  }
  std::string text() const { return info().text; }
  cupola_param_info param(size_t index) const {
    return internal::get_info<cupola_param_info>(cupola_signature_get_param, get(), index);
  }

  // The bytes that a launch with `args` would pass.
  template <class... Args>
  std::vector<uint8_t> pack(Args&&... args) const {
    std::vector<uint8_t> bytes(info().size);
    const auto call = [&](const cupola_arg* flat, size_t count) {
      return cupola_signature_pack(get(), flat, count, bytes.data(), bytes.size());
    };
    internal::call_with_args(call, args...);
    return bytes;
  }
};

class Kernel : public Handle<cupola_kernel, cupola_kernel_release> {
 public:
  using Handle::Handle;

  Signature signature() const {
    return Signature(internal::get<cupola_signature>(cupola_kernel_get_signature, get()));
  }
  cupola_kernel_info info() const {
    return internal::get_info<cupola_kernel_info>(cupola_kernel_get_info, get());
  }
  size_t occupancy(size_t threads, size_t shared_bytes = 0) const {
    return internal::get<size_t>(cupola_kernel_get_occupancy, get(), threads, shared_bytes);
  }
  size_t suggest_block_size(size_t shared_bytes = 0) const {
    return internal::get<size_t>(cupola_kernel_suggest_block_size, get(), shared_bytes);
  }

  void* native() const { return internal::get<void*>(cupola_kernel_get_native, get()); }
};

// cupola_compile_options says what each is.
struct CompileOptions {
  struct TypeBinding {
    std::string name;
    cupola_type type = CUPOLA_TYPE_NONE;
    cupola_type_uses uses = 0;
  };
  struct Header {
    std::string name;
    std::string text;
  };
  struct Source {
    std::string name;
    std::optional<std::string> text{};  // with none, the file `name` is read
  };

  std::string name{};
  std::vector<std::string> flags{};
  std::vector<std::string> instantiations{};
  std::vector<TypeBinding> types{};
  std::vector<std::string> include_paths{};
  std::vector<Header> headers{};
  std::vector<Source> links{};
};

namespace internal {

inline std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

// Gives what `call(const cupola_compile_options*)` does.
template <class Call>
auto with_raw(const CompileOptions& options, const Call& call) {
  const auto flags = pointers_to(options.flags);
  const auto instantiations = pointers_to(options.instantiations);
  const auto paths = pointers_to(options.include_paths);
  std::vector<cupola_type_binding> types;
  std::vector<cupola_header> headers;
  for (const auto& binding : options.types)
    types.push_back({binding.name.c_str(), binding.type, binding.uses});
  for (const auto& header : options.headers) headers.push_back({header.name.c_str(), header.text.c_str()});
  std::vector<cupola_source> links;
  for (const auto& link : options.links)
    links.push_back({link.name.c_str(), link.text ? link.text->c_str() : nullptr});

  cupola_compile_options raw{};
  raw.struct_size = sizeof raw;
  raw.name = options.name.empty() ? nullptr : options.name.c_str();
  std::tie(raw.flags, raw.flag_count) = std::pair(flags.data(), flags.size());
  std::tie(raw.instantiations, raw.instantiation_count) =
      std::pair(instantiations.data(), instantiations.size());
  std::tie(raw.types, raw.type_count) = std::pair(types.data(), types.size());
  std::tie(raw.include_paths, raw.include_path_count) = std::pair(paths.data(), paths.size());
  std::tie(raw.headers, raw.header_count) = std::pair(headers.data(), headers.size());
  std::tie(raw.links, raw.link_count) = std::pair(links.data(), links.size());
  return call(&raw);
}

// Calls one of the C functions that compile a source or a file for a context or an architecture.
template <class Result, class Function, class Target>
Result compile(Function function, Target target, const std::string& input, const CompileOptions& options) {
  return with_raw(options,
                  [&](const auto* raw) { return get<Result>(function, target, input.c_str(), raw); });
}

}  // namespace internal

class Module : public Handle<cupola_module, cupola_module_release> {
 public:
  using Handle::Handle;

  static Module compile(const Context& context, const std::string& source,
                        const CompileOptions& options = {}) {
    return Module(internal::compile<cupola_module>(cupola_module_compile, context.get(), source, options));
  }
  static Module compile_file(const Context& context, const std::string& path,
                             const CompileOptions& options = {}) {
    return Module(internal::compile<cupola_module>(cupola_module_compile_file, context.get(), path, options));
  }
  static Module load(const Context& context, std::string_view image) {
    return Module(
        internal::get<cupola_module>(cupola_module_load, context.get(), image.data(), image.size()));
  }
  static Module load_file(const Context& context, const std::string& path) {
    return Module(internal::get<cupola_module>(cupola_module_load_file, context.get(), path.c_str()));
  }

  std::string log() const { return internal::get<const char*>(cupola_module_get_log, get()); }
  cupola_type resolve_type(const std::string& name) const {
    return internal::get<cupola_type>(cupola_module_resolve_type, get(), name.c_str());
  }

  std::vector<std::string> kernel_names() const {
    std::vector<std::string> names(internal::get<size_t>(cupola_module_get_kernel_count, get()));
    for (size_t i = 0; i < names.size(); ++i)
      names[i] = internal::get<const char*>(cupola_module_get_kernel_name, get(), i);
    return names;
  }

  Kernel kernel(const std::string& name) const {
    return Kernel(internal::get<cupola_kernel>(cupola_module_get_kernel, get(), name.c_str()));
  }
  Kernel declare_kernel(const std::string& name, const std::string& types) const {
    return Kernel(
        internal::get<cupola_kernel>(cupola_module_declare_kernel, get(), name.c_str(), types.c_str()));
  }

  template <class T>
  Slice<T> variable(const std::string& name) const {
    return Slice<T>(internal::get<cupola_slice>(cupola_module_get_variable, get(), name.c_str()));
  }

  template <class... Args>
  void set_variable(const Stream& stream, const std::string& name, Args&&... args) const {
    const auto call = [&](const cupola_arg* flat, size_t count) {
      return cupola_module_set_variable(stream.get(), get(), name.c_str(), flat, count);
    };
    internal::call_with_args(call, args...);
  }

  void* native() const { return internal::get<void*>(cupola_module_get_native, get()); }
};

struct Dim3 {
  template <class X, class Y = int, class Z = int,
            class = std::enable_if_t<std::is_integral_v<X> && std::is_integral_v<Y> && std::is_integral_v<Z>>>
  constexpr Dim3(X width, Y height = 1, Z depth = 1) noexcept
      : x(static_cast<size_t>(width)), y(static_cast<size_t>(height)), z(static_cast<size_t>(depth)) {}

  size_t x, y, z;
};

// What CUDA puts between <<< and >>>: {stream, grid, block}, and more if need be. cupola_launch_config says
// what each is.
struct LaunchConfig {
  const Stream& stream;
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes = 0;
  Dim3 cluster = {0, 0, 0};
  bool cooperative = false;
  bool dependent = false;
  int32_t priority = 0;
  uint32_t shared_carveout_percent = 0;
  cupola_slice l2_window = {};  // a Slice's get()
  uint32_t l2_hit_percent = 0;
};

// PassAs says how each argument is passed. Flattening builds them in place, with no copy at each step.
template <class... Args>
[[gnu::flatten]] void launch(const Kernel& kernel, const LaunchConfig& config, Args&&... args) {
  const cupola_launch_config raw = {sizeof raw,
                                    {config.grid.x, config.grid.y, config.grid.z},
                                    {config.block.x, config.block.y, config.block.z},
                                    config.shared_bytes,
                                    {config.cluster.x, config.cluster.y, config.cluster.z},
                                    (config.cooperative ? uint64_t{CUPOLA_LAUNCH_COOPERATIVE} : 0) |
                                        (config.dependent ? uint64_t{CUPOLA_LAUNCH_DEPENDENT} : 0),
                                    config.priority,
                                    config.shared_carveout_percent,
                                    config.l2_window,
                                    config.l2_hit_percent,
                                    0};
  const auto call = [&](const cupola_arg* flat, size_t count) {
    return cupola_launch(config.stream.get(), kernel.get(), &raw, flat, count);
  };
  internal::call_with_args(call, args...);
}

}  // namespace cpp
}  // namespace cupola

#endif
