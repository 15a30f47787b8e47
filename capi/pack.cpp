#include <cupola/pack.h>

#include "capi/barrier.h"
#include "params/scalar_pack.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_pack_create(cupola_pack* out) {
  return produce(out, [] { return publish(std::make_shared<ScalarPack>()); });
}

cupola_status cupola_pack_release(cupola_pack pack) { return release_handle<ScalarPack>(pack); }

cupola_status cupola_pack_push(cupola_pack pack, const cupola_arg* scalar) {
  return guarded([&] { lookup<ScalarPack>(pack)->push(require(scalar, "scalar")); });
}

cupola_status cupola_pack_push_bytes(cupola_pack pack, cupola_type type, const void* data, size_t size) {
  return guarded([&] { lookup<ScalarPack>(pack)->push(Type(type), require_bytes(data, size, "data")); });
}

cupola_status cupola_pack_get_word_count(cupola_pack pack, size_t* out) {
  return produce(out, [&] { return lookup<ScalarPack>(pack)->word_count(); });
}

cupola_status cupola_pack_finish(cupola_pack pack, void* destination, size_t capacity, size_t* size) {
  return produce(size, [&] {
    return lookup<ScalarPack>(pack)->finish(require_bytes(destination, capacity, "destination"));
  });
}

cupola_status cupola_pack_clear(cupola_pack pack) {
  return guarded([&] { lookup<ScalarPack>(pack)->clear(); });
}

cupola_status cupola_pack_get_declaration(cupola_pack pack, const char* name, const char** out) {
  return produce(out,
                 [&] { return lookup<ScalarPack>(pack)->declaration(require_text(name, "name")).c_str(); });
}
