#include <cupola/arg.h>
#include <cupola/type.h>

#include "capi/barrier.h"
#include "params/arg.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_type_get_info(cupola_type type, cupola_type_info* info) {
  return produce_struct(info, [&] { return Type(type).info(); });
}

cupola_status cupola_type_parse(const char* name, cupola_type* out) {
  return produce(out, [&] { return Type::parse(require_text(name, "name")).id(); });
}

cupola_status cupola_type_opaque(size_t size, size_t alignment, cupola_type* out) {
  return produce(out, [&] { return Type::opaque(size, alignment).id(); });
}

cupola_status cupola_convert(cupola_type to, void* destination, cupola_type from, const void* source,
                             size_t count) {
  return guarded([&] {
    convert(Type(to), require_bytes(destination, count, "destination").data(), Type(from),
            require_bytes(source, count, "source").data(), count);
  });
}

cupola_status cupola_scalar_from_int(cupola_type type, int64_t value, cupola_arg* out) {
  return produce(out, [&] { return make_scalar_arg(value, Type(type)); });
}

cupola_status cupola_scalar_from_uint(cupola_type type, uint64_t value, cupola_arg* out) {
  return produce(out, [&] { return make_scalar_arg(value, Type(type)); });
}

cupola_status cupola_scalar_from_real(cupola_type type, double value, cupola_arg* out) {
  return produce(out, [&] { return make_scalar_arg(value, Type(type)); });
}

cupola_status cupola_scalar_from_bool(cupola_type type, int32_t value, cupola_arg* out) {
  return cupola_scalar_from_uint(type, value != 0 ? 1 : 0, out);
}
