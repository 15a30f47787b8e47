#include "backend/cuda/fixture.h"

#include <cstdlib>

namespace cupola::test {
namespace {

class FakeDriverChosen : public testing::Environment {
  void SetUp() override {
    setenv("CUPOLA_CUDA_DRIVER", fake::library_path().c_str(), 1);
    unsetenv("CUPOLA_DEVICE");
  }
};

const testing::Environment* const kEnvironment = testing::AddGlobalTestEnvironment(new FakeDriverChosen);

}  // namespace

std::string ptx_with(const std::vector<std::string>& entries) {
  std::string ptx = ".version 8.0\n.target sm_90\n.address_size 64\n";
  for (const std::string& entry : entries) ptx += ".visible .entry " + entry + " { ret; }\n";
  return ptx;
}

Module saxpy_module(const Context& context, const std::string& name) {
  return Module::load(context,
                      ptx_with({name + "(.param .f32 a, .param .u64 x, .param .u64 y, .param .u32 n)"}));
}

Gpu::Gpu(const std::string& name)
    : context(name),
      stream(context),
      module(Module::load(context, ptx_with({"touch(.param .u64 p)", "idle()"}))),
      touch(module.declare_kernel("touch", "i32*")) {}

Program::Program() {
  gpu.use(pooled);
  gpu.stream.record(event);
  other.wait(event);
  for (Buffer<int>* buffer : {&pooled, &plain, &pinned}) gpu.use(*buffer, other);
  graph.replay(other);
}

void Program::release_all() {
  EXPECT_OK(cupola_context_release(gpu.context.release()));
  for (Stream* stream : {&gpu.stream, &other}) EXPECT_OK(cupola_stream_release(stream->release()));
  EXPECT_OK(cupola_module_release(gpu.module.release()));
  EXPECT_OK(cupola_kernel_release(gpu.touch.release()));
  for (Buffer<int>* buffer : {&pooled, &plain, &pinned}) EXPECT_OK(cupola_buffer_release(buffer->release()));
  EXPECT_OK(cupola_event_release(event.release()));
  EXPECT_OK(cupola_graph_release(graph.release()));
}

void* native(const Stream& stream) { return internal::get<void*>(cupola_stream_get_native, stream.get()); }
void* native(const Context& context) {
  return internal::get<void*>(cupola_context_get_native, context.get());
}

void count_call(void* counter) {
  if (counter != nullptr) ++*static_cast<int*>(counter);
}

Stream wrap_stream(const Context& context, void* handle, int* released) {
  return Stream(
      internal::get<cupola_stream>(cupola_stream_wrap, context.get(), handle, count_call, released));
}

Buffer<int> wrap_buffer(const Context& context, uint64_t address, size_t count, int* released) {
  return Buffer<int>(internal::get<cupola_buffer>(cupola_buffer_wrap, context.get(), address, CUPOLA_I32,
                                                  count, count_call, released));
}

Buffer<int> register_buffer(const Context& context, std::span<int> memory) {
  return Buffer<int>(internal::get<cupola_buffer>(cupola_buffer_register, context.get(), memory.data(),
                                                  CUPOLA_I32, memory.size(), nullptr, nullptr));
}

std::vector<std::string> calls_of(const std::function<void()>& action) {
  fake::take_calls();
  action();
  return fake::take_calls();
}

testing::Matcher<std::vector<std::string>> never_wait() { return Each(Not(HasSubstr("Synchronize"))); }

void free_what_is_released() {
  for (const char* device : {"cuda:0", "cuda:1"}) Context(device).trim();
}

void OnFakeDriver::TearDown() {
  fake::stop_failing();
  free_what_is_released();
  for (const auto& [kind, count] : fake::live_objects()) EXPECT_EQ(count, 0) << "of the kind " << kind;
  EXPECT_THAT(fake::take_misuses(), IsEmpty());
  EXPECT_THAT(fake::context_stack(), IsEmpty());
  fake::take_calls();
  fake::take_launches();
}

void with_new_driver(const std::function<void()>& body) {
  in_new_process([&] {
    body();
    EXPECT_THAT(fake::take_misuses(), IsEmpty());
  });
}

}  // namespace cupola::test
