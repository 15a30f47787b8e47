#ifndef CUPOLA_CPP_TUNE_HPP
#define CUPOLA_CPP_TUNE_HPP

#include <cupola/cpp/module.hpp>
#include <cupola/cpp/shape.hpp>

namespace cupola {
inline namespace cpp {

// cupola_tune_options says what each is. An empty text has its default.
struct TuneOptions {
  struct Parameter {
    std::string name;
    std::string values;
  };

  std::string kernel;
  std::vector<Parameter> parameters{};
  std::vector<std::string> blocks{};
  std::string per_block{};
  std::string shared_bytes{};
  std::string key{};
  double tolerance = 0;
  bool quiet = false;
  bool again = false;
  CompileOptions compile{};
};

namespace internal {

template <class... Args>
Module tune(decltype(cupola_module_tune)* function, const Stream& stream, const std::string& input,
            const TuneOptions& options, const Dims& size, Args&... args) {
  const auto given = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
  const auto blocks = pointers_to(options.blocks);
  std::vector<cupola_tune_parameter> parameters;
  for (const auto& each : options.parameters) parameters.push_back({each.name.c_str(), each.values.c_str()});
  const cupola_tune_options candidates = {
      sizeof candidates,
      options.kernel.c_str(),
      parameters.data(),
      parameters.size(),
      blocks.data(),
      blocks.size(),
      given(options.per_block),
      given(options.shared_bytes),
      given(options.key),
      options.tolerance,
      (options.quiet ? uint64_t{CUPOLA_TUNE_QUIET} : 0) | (options.again ? uint64_t{CUPOLA_TUNE_AGAIN} : 0)};
  cupola_module module = nullptr;
  const auto call = [&](const cupola_arg* flat, size_t count) {
    return with_raw(options.compile, [&](const auto* raw) {
      return function(stream.get(), input.c_str(), raw, &candidates, size.data(), size.size(), flat, count,
                      &module);
    });
  };
  call_with_args(call, args...);
  return Module(module);
}

}  // namespace internal

// A module of the candidate that is fastest on `args`.
template <class... Args>
Module tune(const Stream& stream, const std::string& source, const TuneOptions& options, const Dims& size,
            Args&&... args) {
  return internal::tune(cupola_module_tune, stream, source, options, size, args...);
}

template <class... Args>
Module tune_file(const Stream& stream, const std::string& path, const TuneOptions& options, const Dims& size,
                 Args&&... args) {
  return internal::tune(cupola_module_tune_file, stream, path, options, size, args...);
}

// A tuned module's kernel, and the launch that covers a size.
struct TuneChoice {
  TuneChoice(const Module& module, const Dims& size)
      : TuneChoice(module, internal::get_info<cupola_tune_choice>(cupola_module_get_choice, module.get(),
                                                                  size.data(), size.size())) {}

  LaunchConfig on(const Stream& stream) const { return {stream, grid, block, shared_bytes}; }

  Kernel kernel;
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes;
  std::string values;
  std::string table;

 private:
  TuneChoice(const Module& module, const cupola_tune_choice& raw)
      : kernel(module.kernel(raw.kernel)),
        grid(raw.grid[0], raw.grid[1], raw.grid[2]),
        block(raw.block[0], raw.block[1], raw.block[2]),
        shared_bytes(raw.shared_bytes),
        values(raw.values),
        table(raw.table) {}
};

}  // namespace cpp
}  // namespace cupola

#endif
