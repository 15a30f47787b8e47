#include "calls.h"

#include "roles.h"

namespace cupola::python {
namespace {

template <class Role>
concept Output = requires(Role role, Call call) { role.give(call); };

// None for no output, and a tuple for several.
template <class... Roles>
PyObject* results_of(Call& call, Roles&... roles) {
  constexpr size_t kCount = (size_t{Output<Roles>} + ... + 0);
  std::array<Ref, kCount + 1> results;
  size_t next = 0;
  [[maybe_unused]] const auto collect = [&]<class Role>(Role& role) {
    if constexpr (requires { role.commit(); }) role.commit();
    if constexpr (Output<Role>) results[next++] = Ref(role.give(call));
  };
  (collect(roles), ...);
  if (next == 0) Py_RETURN_NONE;
  return next == 1 ? results[0].release()
                   : tuple_of(next, [&](size_t index) { return results[index].release(); });
}

// Functions with the same roles share one copy of this.
template <class... Roles>
[[gnu::noinline]] PyObject* call_with_roles(
    cupola_status (*function)(decltype(std::declval<Roles&>().get())...), Arguments arguments) {
  Call call{.arguments = arguments};
  std::tuple<Roles...> all;
  return std::apply(
      [&](Roles&... roles) -> PyObject* {
        if (!(roles.take(call) && ...) || !has_count(call.arguments, 0)) return nullptr;
        return succeeds([&] { return function(roles.get()...); }) ? results_of(call, roles...) : nullptr;
      },
      all);
}

template <auto Member, class... Roles>
PyObject* wrapper(PyObject* /*module*/, Arguments arguments) {
  return call_with_roles<Roles...>(library.*Member, arguments);
}

}  // namespace

bool add_calls(PyObject* module) {
#define CUPOLA_WRAP(name, ...) method<wrapper<&Library::name __VA_OPT__(, ) __VA_ARGS__>>(#name),
  static PyMethodDef functions[] = {CUPOLA_CALLS(CUPOLA_WRAP){}};
#undef CUPOLA_WRAP
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
