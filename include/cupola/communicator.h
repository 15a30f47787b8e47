/* Collectives among ranks, each of which has one device. GPUs use NCCL, and the host uses MPI.
 *
 * A collective is queued on a stream, and can be captured. Each rank must call the same ones in the same
 * order, from one thread at a time. They run in that order, on whichever streams they are. In the checking
 * mode each call first waits for the other ranks, and gives CUPOLA_ERROR_CHECK_FAILED if they disagree.
 *
 * One that fails or times out leaves results unwritten, and so faults the device. */
#ifndef CUPOLA_COMMUNICATOR_H
#define CUPOLA_COMMUNICATOR_H

#include <cupola/array_math.h>
#include <cupola/context.h>

typedef struct cupola_communicator_s* cupola_communicator;

/* The bytes of NCCL's unique id. */
#define CUPOLA_COMMUNICATOR_ID_SIZE 128

typedef struct cupola_communicator_options {
  size_t struct_size;
  /* How long to wait for the other ranks. It must outlast any work between two collectives. Default: 600. */
  double timeout_seconds;
} cupola_communicator_options;

typedef struct cupola_communicator_info {
  size_t struct_size;
  int32_t rank;
  int32_t size;
} cupola_communicator_info;

/* Each rank of an MPI communicator calls it, with `(uintptr_t)MPI_COMM_WORLD` or the like. The MPI is the one
   that the program has loaded: Open MPI, or one with MPICH's ABI or the standard one. On the host it must
   have been initialized with MPI_THREAD_MULTIPLE. `options` may be null, here and below. */
CUPOLA_API cupola_status cupola_communicator_from_mpi(cupola_context context, uint64_t mpi_communicator,
                                                      const cupola_communicator_options* options,
                                                      cupola_communicator* out);

/* For GPUs with no MPI. One rank makes an id, and hands it to the others by any means. */
CUPOLA_API cupola_status cupola_communicator_create_id(void* id, size_t size);
CUPOLA_API cupola_status cupola_communicator_from_id(cupola_context context, const void* id, size_t size,
                                                     int32_t rank, int32_t rank_count,
                                                     const cupola_communicator_options* options,
                                                     cupola_communicator* out);

/* A rank for each of these GPUs, in their order. Give each a thread: a call may wait for the others' calls.
 */
CUPOLA_API cupola_status cupola_communicator_create_all(const cupola_context* contexts, size_t count,
                                                        const cupola_communicator_options* options,
                                                        cupola_communicator* outs);

CUPOLA_API cupola_status cupola_communicator_get_info(cupola_communicator communicator,
                                                      cupola_communicator_info* info);

/* Its queued collectives, and the graphs that have any, go on working. */
CUPOLA_API cupola_status cupola_communicator_release(cupola_communicator communicator);

/* These give a new array. `array` may be pending, and any view.

   all_reduce      the ranks' arrays, combined element by element
   all_gather      the ranks' arrays, stacked along a new first axis
   reduce_scatter  for rank r, the ranks' `array[r]`, combined
   broadcast       the array of `root`; the others' give only the shape and the type
   all_to_all      for rank r, the ranks' `array[r]`, stacked

   The reductions are SUM, PROD, MIN, MAX and MEAN. They keep the type, and MIN and MAX skip a NaN, as NCCL's
   do. They take f16, bf16, f32, f64 and the integers of 8, 32 and 64 bits, but MEAN takes no integer. SUM and
   MEAN also take complex numbers, and MIN and MAX bools. */
CUPOLA_API cupola_status cupola_array_all_reduce(cupola_stream stream, cupola_communicator communicator,
                                                 cupola_array array, cupola_reduction reduction,
                                                 cupola_array* out);
CUPOLA_API cupola_status cupola_array_all_gather(cupola_stream stream, cupola_communicator communicator,
                                                 cupola_array array, cupola_array* out);
CUPOLA_API cupola_status cupola_array_reduce_scatter(cupola_stream stream, cupola_communicator communicator,
                                                     cupola_array array, cupola_reduction reduction,
                                                     cupola_array* out);
CUPOLA_API cupola_status cupola_array_broadcast(cupola_stream stream, cupola_communicator communicator,
                                                cupola_array array, int32_t root, cupola_array* out);
CUPOLA_API cupola_status cupola_array_all_to_all(cupola_stream stream, cupola_communicator communicator,
                                                 cupola_array array, cupola_array* out);

/* The same from one slice to another. They may overlap only in place: as the same slice, or where one has a
   piece for each rank, with the other as this rank's piece. all_to_all cannot be in place. */
CUPOLA_API cupola_status cupola_all_reduce(cupola_stream stream, cupola_communicator communicator,
                                           const cupola_slice* destination, const cupola_slice* source,
                                           cupola_reduction reduction);
CUPOLA_API cupola_status cupola_all_gather(cupola_stream stream, cupola_communicator communicator,
                                           const cupola_slice* destination, const cupola_slice* source);
CUPOLA_API cupola_status cupola_reduce_scatter(cupola_stream stream, cupola_communicator communicator,
                                               const cupola_slice* destination, const cupola_slice* source,
                                               cupola_reduction reduction);
CUPOLA_API cupola_status cupola_broadcast(cupola_stream stream, cupola_communicator communicator,
                                          const cupola_slice* destination, const cupola_slice* source,
                                          int32_t root);
CUPOLA_API cupola_status cupola_all_to_all(cupola_stream stream, cupola_communicator communicator,
                                           const cupola_slice* destination, const cupola_slice* source);

/* Sends and receives that proceed together, so that two ranks can swap. Each item is a slice or an array,
   which may be any view, and has a rank beside it. What goes between two ranks is matched in order, and is in
   one call on each side. An array may be both sent and received into; the slices of one call may not overlap
   so. */
CUPOLA_API cupola_status cupola_exchange(cupola_stream stream, cupola_communicator communicator,
                                         const cupola_arg* sends, const int32_t* send_ranks,
                                         size_t send_count, const cupola_arg* receives,
                                         const int32_t* receive_ranks, size_t receive_count);

/* An exchange of one item. The stream waits there until the other rank has come to its own call. */
CUPOLA_API cupola_status cupola_send(cupola_stream stream, cupola_communicator communicator,
                                     const cupola_arg* source, int32_t rank);
CUPOLA_API cupola_status cupola_receive(cupola_stream stream, cupola_communicator communicator,
                                        const cupola_arg* destination, int32_t rank);

#endif
