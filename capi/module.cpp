#include <cupola/module.h>
#include <cupola/variable.h>

#include "capi/barrier.h"
#include "runtime/module.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_module_compile(cupola_context context, const char* source,
                                    const cupola_compile_options* options, cupola_module* out) {
  return produce(out, [&] {
    const auto owner = lookup<Context>(context).share();
    return publish(Module::compile(owner, job_from_source(require_text(source, "source"),
                                                          read_options(options), owner->device().info())));
  });
}

cupola_status cupola_module_compile_file(cupola_context context, const char* path,
                                         const cupola_compile_options* options, cupola_module* out) {
  return produce(out, [&] {
    const auto owner = lookup<Context>(context).share();
    return publish(Module::compile(
        owner, job_from_file(&require(path, "path"), read_options(options), owner->device().info())));
  });
}

cupola_status cupola_module_load(cupola_context context, const void* image, size_t size, cupola_module* out) {
  return produce(out, [&] {
    return publish(Module::load(lookup<Context>(context).share(),
                                {&require(static_cast<const char*>(image), "image"), size}));
  });
}

cupola_status cupola_module_load_file(cupola_context context, const char* path, cupola_module* out) {
  return produce(out, [&] {
    const auto owner = lookup<Context>(context).share();
    return publish(Module::load(owner, read_file(&require(path, "path"), Module::kMaxImageBytes)));
  });
}

cupola_status cupola_module_release(cupola_module module) { return release_handle<Module>(module); }

cupola_status cupola_module_get_log(cupola_module module, const char** out) {
  return produce(out, [&] { return lookup<Module>(module)->log(); });
}

cupola_status cupola_module_get_kernel_count(cupola_module module, size_t* out) {
  return produce(out, [&] { return lookup<Module>(module)->kernel_count(); });
}

cupola_status cupola_module_get_kernel_name(cupola_module module, size_t index, const char** out) {
  return produce(out, [&] { return lookup<Module>(module)->kernel_name(index).c_str(); });
}

cupola_status cupola_module_resolve_type(cupola_module module, const char* name, cupola_type* out) {
  return produce(out, [&] { return lookup<Module>(module)->resolve_type(require_text(name, "name")).id(); });
}

cupola_status cupola_module_get_variable(cupola_module module, const char* name, cupola_slice* out) {
  return produce(out, [&] { return lookup<Module>(module)->variables().slice(require_text(name, "name")); });
}

cupola_status cupola_module_set_variable(cupola_stream stream, cupola_module module, const char* name,
                                         const cupola_arg* args, size_t arg_count) {
  return guarded([&] {
    lookup<Module>(module)->variables().set(*lookup<Stream>(stream), require_text(name, "name"),
                                            require_array(args, arg_count, "args"));
  });
}
