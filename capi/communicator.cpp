#include "collectives/operations.h"

#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

namespace {

using collectives::Kind;

cupola_status over_array(cupola_stream stream, cupola_communicator communicator,
                         const collectives::Request& request, cupola_array array, cupola_array* out) {
  return produce(out, [&] {
    Arrays arrays;
    return publish_array(collectives::run(*lookup<Stream>(stream), *lookup<Communicator>(communicator),
                                          request, arrays(array)));
  });
}

cupola_status over_slices(cupola_stream stream, cupola_communicator communicator,
                          const collectives::Request& request, const cupola_slice* destination,
                          const cupola_slice* source) {
  return guarded([&] {
    collectives::run(*lookup<Stream>(stream), *lookup<Communicator>(communicator), request,
                     require(destination, "destination"), require(source, "source"));
  });
}

}  // namespace

cupola_status cupola_communicator_from_mpi(cupola_context context, uint64_t mpi_communicator,
                                           const cupola_communicator_options* options,
                                           cupola_communicator* out) {
  return produce(out, [&] {
    return publish(
        Communicator::from_mpi(lookup<Context>(context).share(), mpi_communicator, read_options(options)));
  });
}

cupola_status cupola_communicator_create_id(void* id, size_t size) {
  return guarded([&] { Communicator::create_id(require_array(static_cast<std::byte*>(id), size, "id")); });
}

cupola_status cupola_communicator_from_id(cupola_context context, const void* id, size_t size, int32_t rank,
                                          int32_t rank_count, const cupola_communicator_options* options,
                                          cupola_communicator* out) {
  return produce(out, [&] {
    return publish(Communicator::from_id(lookup<Context>(context).share(),
                                         require_array(static_cast<const std::byte*>(id), size, "id"), rank,
                                         rank_count, read_options(options)));
  });
}

cupola_status cupola_communicator_create_all(const cupola_context* contexts, size_t count,
                                             const cupola_communicator_options* options,
                                             cupola_communicator* outs) {
  return produce_handles<Communicator>(outs, count, [&] {
    std::vector<std::shared_ptr<Context>> all;
    for (cupola_context context : require_array(contexts, count, "contexts"))
      all.push_back(lookup<Context>(context).share());
    return Communicator::create_all(all, read_options(options));
  });
}

cupola_status cupola_communicator_get_info(cupola_communicator communicator, cupola_communicator_info* info) {
  return produce_struct(info, [&] {
    const Pinned<Communicator> own = lookup<Communicator>(communicator);
    return cupola_communicator_info{.rank = own->rank(), .size = own->size()};
  });
}

cupola_status cupola_communicator_release(cupola_communicator communicator) {
  return release_handle<Communicator>(communicator);
}

cupola_status cupola_array_all_reduce(cupola_stream stream, cupola_communicator communicator,
                                      cupola_array array, cupola_reduction reduction, cupola_array* out) {
  return over_array(stream, communicator, {Kind::all_reduce, reduction}, array, out);
}
cupola_status cupola_array_all_gather(cupola_stream stream, cupola_communicator communicator,
                                      cupola_array array, cupola_array* out) {
  return over_array(stream, communicator, {Kind::all_gather}, array, out);
}
cupola_status cupola_array_reduce_scatter(cupola_stream stream, cupola_communicator communicator,
                                          cupola_array array, cupola_reduction reduction, cupola_array* out) {
  return over_array(stream, communicator, {Kind::reduce_scatter, reduction}, array, out);
}
cupola_status cupola_array_broadcast(cupola_stream stream, cupola_communicator communicator,
                                     cupola_array array, int32_t root, cupola_array* out) {
  return over_array(stream, communicator, {.kind = Kind::broadcast, .root = root}, array, out);
}
cupola_status cupola_array_all_to_all(cupola_stream stream, cupola_communicator communicator,
                                      cupola_array array, cupola_array* out) {
  return over_array(stream, communicator, {Kind::all_to_all}, array, out);
}

cupola_status cupola_all_reduce(cupola_stream stream, cupola_communicator communicator,
                                const cupola_slice* destination, const cupola_slice* source,
                                cupola_reduction reduction) {
  return over_slices(stream, communicator, {Kind::all_reduce, reduction}, destination, source);
}
cupola_status cupola_all_gather(cupola_stream stream, cupola_communicator communicator,
                                const cupola_slice* destination, const cupola_slice* source) {
  return over_slices(stream, communicator, {Kind::all_gather}, destination, source);
}
cupola_status cupola_reduce_scatter(cupola_stream stream, cupola_communicator communicator,
                                    const cupola_slice* destination, const cupola_slice* source,
                                    cupola_reduction reduction) {
  return over_slices(stream, communicator, {Kind::reduce_scatter, reduction}, destination, source);
}
cupola_status cupola_broadcast(cupola_stream stream, cupola_communicator communicator,
                               const cupola_slice* destination, const cupola_slice* source, int32_t root) {
  return over_slices(stream, communicator, {.kind = Kind::broadcast, .root = root}, destination, source);
}
cupola_status cupola_all_to_all(cupola_stream stream, cupola_communicator communicator,
                                const cupola_slice* destination, const cupola_slice* source) {
  return over_slices(stream, communicator, {Kind::all_to_all}, destination, source);
}

cupola_status cupola_exchange(cupola_stream stream, cupola_communicator communicator, const cupola_arg* sends,
                              const int32_t* send_ranks, size_t send_count, const cupola_arg* receives,
                              const int32_t* receive_ranks, size_t receive_count) {
  return guarded([&] {
    Arrays arrays;
    std::vector<collectives::Item> items;
    const auto add = [&](bool is_send, std::span<const cupola_arg> args, std::span<const int32_t> ranks) {
      for (size_t i = 0; i < args.size(); ++i) {
        validate_arg(args[i]);
        if (args[i].kind == CUPOLA_ARG_SLICE) {
          items.push_back({is_send, ranks[i], args[i].value.slice});
        } else if (args[i].kind == CUPOLA_ARG_ARRAY) {
          items.push_back({is_send, ranks[i], &arrays(args[i].value.array)});
        } else {
          fail(CUPOLA_ERROR_TYPE_MISMATCH, "ranks exchange arrays and slices, but not ",
               describe_arg(args[i]));
        }
      }
    };
    add(true, require_array(sends, send_count, "sends"), require_array(send_ranks, send_count, "send_ranks"));
    add(false, require_array(receives, receive_count, "receives"),
        require_array(receive_ranks, receive_count, "receive_ranks"));
    collectives::exchange(*lookup<Stream>(stream), *lookup<Communicator>(communicator), items);
  });
}

cupola_status cupola_send(cupola_stream stream, cupola_communicator communicator, const cupola_arg* source,
                          int32_t rank) {
  return cupola_exchange(stream, communicator, source, &rank, 1, nullptr, nullptr, 0);
}

cupola_status cupola_receive(cupola_stream stream, cupola_communicator communicator,
                             const cupola_arg* destination, int32_t rank) {
  return cupola_exchange(stream, communicator, nullptr, nullptr, 0, destination, &rank, 1);
}
