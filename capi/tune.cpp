#include <cupola/tune.h>

#include "capi/barrier.h"
#include "runtime/tuning/tuner.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_module_tune(cupola_stream stream, const char* source,
                                 const cupola_compile_options* options, const cupola_tune_options* candidates,
                                 const int64_t* size, size_t rank, const cupola_arg* args, size_t arg_count,
                                 cupola_module* out) {
  return produce(out, [&] {
    const auto on = lookup<Stream>(stream);
    return publish(tuning::tune(
        *on, job_from_source(require_text(source, "source"), read_options(options), on->device().info()),
        read_struct(candidates, "candidates"), require_array(size, rank, "size"),
        require_array(args, arg_count, "args")));
  });
}

cupola_status cupola_module_tune_file(cupola_stream stream, const char* path,
                                      const cupola_compile_options* options,
                                      const cupola_tune_options* candidates, const int64_t* size, size_t rank,
                                      const cupola_arg* args, size_t arg_count, cupola_module* out) {
  return produce(out, [&] {
    const auto on = lookup<Stream>(stream);
    return publish(
        tuning::tune(*on, job_from_file(&require(path, "path"), read_options(options), on->device().info()),
                     read_struct(candidates, "candidates"), require_array(size, rank, "size"),
                     require_array(args, arg_count, "args")));
  });
}

cupola_status cupola_module_get_choice(cupola_module module, const int64_t* size, size_t rank,
                                       cupola_tune_choice* choice) {
  return produce_struct(
      choice, [&] { return lookup<Module>(module)->choice_for(require_array(size, rank, "size")); });
}
