#ifndef CUPOLA_CPP_JIT_HPP
#define CUPOLA_CPP_JIT_HPP

#include <cupola/cpp/array.hpp>
#include <exception>
#include <functional>

namespace cupola {
inline namespace cpp {

// What a function under Jit gets.
class JitCall {
 public:
  JitCall(Stream stream, const cupola_arg* args, size_t count)
      : stream_(std::move(stream)), args_(args, args + count) {}

  // For new arrays and for launches.
  const Stream& stream() const noexcept { return stream_; }
  size_t size() const noexcept { return args_.size(); }

  Array array(size_t index) const {
    const cupola_arg& arg = args_.at(index);
    if (arg.kind != CUPOLA_ARG_ARRAY) throw Error(CUPOLA_ERROR_TYPE_MISMATCH, "the argument is not an array");
    return {stream_, internal::get<cupola_array>(cupola_array_index, arg.value.array, nullptr, size_t{0})};
  }
  // A float is a parameter: an operand whose value may differ in each call.
  Operand number(size_t index) const { return args_.at(index); }

  // Arithmetic on numbers, which keeps a parameter one.
  Operand apply(cupola_op op, std::initializer_list<Operand> operands) const {
    std::vector<cupola_arg> raw;
    for (const Operand& operand : operands) raw.push_back(operand.get());
    return internal::get<cupola_arg>(cupola_jit_parameter_apply, stream_.get(), op, raw.data(), raw.size());
  }
  // The recording then serves only calls in which it has this value.
  double read(const Operand& number) const {
    return internal::get<double>(cupola_jit_parameter_read, stream_.get(), &number.get());
  }

 private:
  Stream stream_;
  std::vector<cupola_arg> args_;
};

// A function that runs once for each kind of arguments, and whose work is replayed after that.
class Jit {
 public:
  using Function = std::function<std::vector<Array>(const JitCall&)>;

  explicit Jit(Function function, size_t most_results = 64)
      : handle_(internal::get<cupola_jit>(cupola_jit_create)),
        function_(std::move(function)),
        most_results_(most_results) {}

  cupola_jit get() const noexcept { return handle_.get(); }

  std::vector<Array> operator()(const Stream& stream, const std::vector<Operand>& args) const {
    std::vector<cupola_arg> raw;
    for (const Operand& arg : args) raw.push_back(arg.get());
    Running running{*this, stream, nullptr};
    std::vector<cupola_array> handles(most_results_);
    std::vector<Handle<cupola_array, cupola_array_release>> owners;
    owners.reserve(handles.size());
    cupola_jit_results results{sizeof results, handles.data(), handles.size(), 0, 0};
    const cupola_status status =
        cupola_jit_call(stream.get(), get(), run, &running, raw.data(), raw.size(), &results);
    if (running.thrown) std::rethrow_exception(running.thrown);
    check(status);
    for (size_t i = 0; i < results.count; ++i) owners.emplace_back(handles[i]);
    std::vector<Array> arrays;
    for (auto& owner : owners) arrays.emplace_back(stream, owner.release());
    return arrays;
  }

 private:
  struct Running {
    const Jit& jit;
    const Stream& stream;
    std::exception_ptr thrown;
  };

  static cupola_status run(cupola_stream stream, const cupola_arg* args, size_t count,
                           cupola_jit_results* results, void* user) noexcept {
    Running& running = *static_cast<Running*>(user);
    try {
      const JitCall call(stream == running.stream.get() ? running.stream : Stream(stream), args, count);
      const std::vector<Array> arrays = running.jit.function_(call);
      if (arrays.size() > results->capacity)
        throw Error(CUPOLA_ERROR_OUT_OF_RANGE, "the function has too many results");
      for (const Array& array : arrays) {
        check(cupola_array_index(array.get(), nullptr, 0, &results->arrays[results->count]));
        ++results->count;
      }
      return CUPOLA_OK;
    } catch (...) {
      running.thrown = std::current_exception();
      while (results->count > 0) cupola_array_release(results->arrays[--results->count]);
      return CUPOLA_ERROR_INVALID_STATE;
    }
  }

  Handle<cupola_jit, cupola_jit_release> handle_;
  Function function_;
  size_t most_results_;
};

}  // namespace cpp
}  // namespace cupola

#endif
