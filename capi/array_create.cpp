#include <cupola/array_create.h>

#include "array/graph/creation.h"
#include "array/launch/operations/transfers.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;
using array::Dims;
using array::element_type;

namespace {

Dims shape_of(std::string_view operation, const int64_t* shape, size_t rank) {
  return array::to_shape(operation, require_array(shape, rank, "shape"));
}

// `make` takes a session, the arrays, the type and the shape.
template <class Make>
cupola_status create(std::string_view operation, cupola_stream stream, cupola_type type, const int64_t* shape,
                     size_t rank, cupola_array* out, const Make& make) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return make(session, arrays, element_type(operation, type), shape_of(operation, shape, rank));
  });
}

template <class Make>
cupola_status create_like(cupola_stream stream, cupola_array model, cupola_array* out, const Make& make) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    const Array& like = arrays(model);
    return make(session, arrays, like.type(), like.shape());
  });
}

Operand uninitialized(Session& session, Arrays& /*arrays*/, Type type, const Dims& shape) {
  return session.allocate(type, shape, false);
}

auto filled_with(const cupola_arg* value) {
  return [=](Session& session, Arrays& arrays, Type type, const Dims& shape) {
    return array::full("full", type, shape, read(session, arrays.source(require(value, "value"))));
  };
}

auto filled_with(int64_t value) {
  return [=](Session&, Arrays&, Type type, const Dims& shape) {
    return array::full("full", type, shape, Number(value));
  };
}

}  // namespace

cupola_status cupola_array_empty(cupola_stream stream, cupola_type type, const int64_t* shape, size_t rank,
                                 cupola_array* out) {
  return create("empty", stream, type, shape, rank, out, uninitialized);
}
cupola_status cupola_array_zeros(cupola_stream stream, cupola_type type, const int64_t* shape, size_t rank,
                                 cupola_array* out) {
  return create("zeros", stream, type, shape, rank, out, filled_with(int64_t{0}));
}
cupola_status cupola_array_ones(cupola_stream stream, cupola_type type, const int64_t* shape, size_t rank,
                                cupola_array* out) {
  return create("ones", stream, type, shape, rank, out, filled_with(int64_t{1}));
}
cupola_status cupola_array_full(cupola_stream stream, cupola_type type, const int64_t* shape, size_t rank,
                                const cupola_arg* value, cupola_array* out) {
  return create("full", stream, type, shape, rank, out, filled_with(value));
}

cupola_status cupola_array_empty_like(cupola_stream stream, cupola_array model, cupola_array* out) {
  return create_like(stream, model, out, uninitialized);
}
cupola_status cupola_array_zeros_like(cupola_stream stream, cupola_array model, cupola_array* out) {
  return create_like(stream, model, out, filled_with(int64_t{0}));
}
cupola_status cupola_array_ones_like(cupola_stream stream, cupola_array model, cupola_array* out) {
  return create_like(stream, model, out, filled_with(int64_t{1}));
}
cupola_status cupola_array_full_like(cupola_stream stream, cupola_array model, const cupola_arg* value,
                                     cupola_array* out) {
  return create_like(stream, model, out, filled_with(value));
}

cupola_status cupola_array_arange(cupola_stream stream, cupola_type type, int64_t start, int64_t stop,
                                  int64_t step, cupola_array* out) {
  return produce_array(stream, out, [&](Session&, Arrays&) {
    return array::arange(element_type("arange", type), start, stop, step);
  });
}

cupola_status cupola_array_arange_real(cupola_stream stream, cupola_type type, double start, double stop,
                                       double step, cupola_array* out) {
  return produce_array(stream, out, [&](Session&, Arrays&) {
    return array::arange(element_type("arange", type), start, stop, step);
  });
}

cupola_status cupola_array_linspace(cupola_stream stream, cupola_type type, double start, double stop,
                                    int64_t count, int32_t endpoint, cupola_array* out) {
  return produce_array(stream, out, [&](Session&, Arrays&) {
    return array::linspace(element_type("linspace", type), start, stop, count, endpoint != 0);
  });
}

cupola_status cupola_array_eye(cupola_stream stream, cupola_type type, int64_t rows, int64_t columns,
                               int64_t diagonal, cupola_array* out) {
  return produce_array(stream, out, [&](Session&, Arrays&) {
    return array::eye(element_type("eye", type), rows, columns, diagonal);
  });
}

cupola_status cupola_array_meshgrid(cupola_stream stream, const cupola_array* vectors, size_t count,
                                    int32_t cartesian, cupola_array* outs) {
  return produce_arrays(outs, count, [&] {
    std::vector<std::shared_ptr<Array>> grids;
    array::check_rank("meshgrid", count);
    on_stream(stream, [&](Session& session, Arrays& arrays) {
      grids.clear();
      for (Operand& grid :
           array::meshgrid(arrays.read(session, require_array(vectors, count, "vectors")), cartesian != 0))
        grids.push_back(session.finish(std::move(grid)));
    });
    return grids;
  });
}

cupola_status cupola_array_uniform(cupola_stream stream, cupola_type type, const int64_t* shape, size_t rank,
                                   uint64_t seed, cupola_array* out) {
  return create(
      "uniform", stream, type, shape, rank, out,
      [&](Session&, Arrays&, Type of, const Dims& sizes) { return array::uniform(of, sizes, {seed}); });
}

cupola_status cupola_array_normal(cupola_stream stream, cupola_type type, const int64_t* shape, size_t rank,
                                  uint64_t seed, cupola_array* out) {
  return create("normal", stream, type, shape, rank, out, [&](Session&, Arrays&, Type of, const Dims& sizes) {
    return array::normal(of, sizes, {seed});
  });
}

cupola_status cupola_array_uniform_unseeded(cupola_stream stream, cupola_type type, const int64_t* shape,
                                            size_t rank, cupola_array* out) {
  return create("uniform", stream, type, shape, rank, out, [](Session&, Arrays&, Type of, const Dims& sizes) {
    return array::uniform(of, sizes, array::Seed::fresh());
  });
}

cupola_status cupola_array_normal_unseeded(cupola_stream stream, cupola_type type, const int64_t* shape,
                                           size_t rank, cupola_array* out) {
  return create("normal", stream, type, shape, rank, out, [](Session&, Arrays&, Type of, const Dims& sizes) {
    return array::normal(of, sizes, array::Seed::fresh());
  });
}

cupola_status cupola_array_from_host(cupola_stream stream, cupola_type type, const int64_t* shape,
                                     size_t rank, const void* source, size_t size, cupola_array* out) {
  return produce(out, [&] {
    return publish_array(array::from_host(*lookup<Stream>(stream), element_type("from_host", type),
                                          shape_of("from_host", shape, rank),
                                          require_bytes(source, size, "source")));
  });
}

cupola_status cupola_array_from_slice(cupola_stream stream, const cupola_slice* slice, const int64_t* shape,
                                      const int64_t* strides, size_t rank, cupola_array* out) {
  return produce(out, [&] {
    return publish_array(array::from_slice(*lookup<Stream>(stream), require(slice, "slice"),
                                           shape_of("from_slice", shape, rank), strides));
  });
}
