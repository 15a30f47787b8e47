// The MPI that the program has loaded. Cupola neither links one nor initializes it.
#pragma once

#include <atomic>
#include <span>

#include "backend/collective.h"
#include "base/shared_library.h"
#include "base/weak_list.h"

namespace cupola::host::mpi {

// An int in MPICH and a pointer elsewhere. Both are passed in one register, and MPICH writes the low half of
// an output, which therefore starts as 0. An array of handles would differ, and so none is used.
using Handle = uint64_t;
using Combine = void (*)(void* in, void* in_out, int* count, void* type);
using OnDelete = int (*)(Handle, int, void*, void*);

// A send is the kind that waits for its receive, so that a program which would deadlock in NCCL does so here.
#define CUPOLA_MPI_ENTRY_POINTS(X)                                                                         \
  X(initialized, MPI_Initialized, (int*))                                                                  \
  X(finalized, MPI_Finalized, (int*))                                                                      \
  X(query_thread, MPI_Query_thread, (int*))                                                                \
  X(error_string, MPI_Error_string, (int, char*, int*))                                                    \
  X(test_inter, MPI_Comm_test_inter, (Handle, int*))                                                       \
  X(duplicate, MPI_Comm_idup, (Handle, Handle*, Handle*))                                                  \
  X(free, MPI_Comm_free, (Handle*))                                                                        \
  X(rank, MPI_Comm_rank, (Handle, int*))                                                                   \
  X(size, MPI_Comm_size, (Handle, int*))                                                                   \
  X(set_error_handler, MPI_Comm_set_errhandler, (Handle, Handle))                                          \
  X(create_key, MPI_Comm_create_keyval, (void*, OnDelete, int*, void*))                                    \
  X(set_attribute, MPI_Comm_set_attr, (Handle, int, void*))                                                \
  X(create_type, MPI_Type_contiguous, (int, Handle, Handle*))                                              \
  X(commit_type, MPI_Type_commit, (Handle*))                                                               \
  X(free_type, MPI_Type_free, (Handle*))                                                                   \
  X(create_op, MPI_Op_create, (Combine, int, Handle*))                                                     \
  X(free_op, MPI_Op_free, (Handle*))                                                                       \
  X(test, MPI_Test, (Handle*, int*, void*))                                                                \
  X(all_reduce, MPI_Iallreduce, (const void*, void*, int, Handle, Handle, Handle, Handle*))                \
  X(reduce_scatter, MPI_Ireduce_scatter_block, (const void*, void*, int, Handle, Handle, Handle, Handle*)) \
  X(all_gather, MPI_Iallgather, (const void*, int, Handle, void*, int, Handle, Handle, Handle*))           \
  X(all_to_all, MPI_Ialltoall, (const void*, int, Handle, void*, int, Handle, Handle, Handle*))            \
  X(broadcast, MPI_Ibcast, (void*, int, Handle, int, Handle, Handle*))                                     \
  X(send, MPI_Issend, (const void*, int, Handle, int, int, Handle, Handle*))                               \
  X(receive, MPI_Irecv, (void*, int, Handle, int, int, Handle, Handle*))

class Library : Immovable {
 public:
  // Fails unless one is loaded and initialized.
  static Library& get();
  explicit Library(const std::string& path);

  // The values that differ between the three ABIs.
  struct Constants {
    Handle byte, errors_return, self, null;
    int thread_multiple;
  };

  void check(int code) const;
  bool is_running() const;
  // Runs while MPI still works, at the start of MPI_Finalize.
  void drain_at_the_end(const std::shared_ptr<backend::Transport>& transport) { transports_.add(transport); }

  Constants constants{};
#define CUPOLA_MPI_DECLARE(member, symbol, params) std::add_pointer_t<int params> member = nullptr;
  CUPOLA_MPI_ENTRY_POINTS(CUPOLA_MPI_DECLARE)
#undef CUPOLA_MPI_DECLARE

 private:
  Constants find_constants() const;

  SharedLibrary file_;
  WeakList<backend::Transport> transports_;
};

}  // namespace cupola::host::mpi
