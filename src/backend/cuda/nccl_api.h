// The part of NCCL that Cupola calls. tests/backend/cuda/declarations_test.cpp holds it to nccl.h.
#pragma once

#include <cupola/communicator.h>

#include <array>

#include "backend/cuda/driver_api.h"

namespace cupola::cuda {

using NcclHandle = struct NcclObject*;
using NcclId = std::array<std::byte, CUPOLA_COMMUNICATOR_ID_SIZE>;

#define CUPOLA_NCCL_CONSTANTS(X) \
  X(kNcclSum, ncclSum, 0)        \
  X(kNcclProd, ncclProd, 1)      \
  X(kNcclMax, ncclMax, 2)        \
  X(kNcclMin, ncclMin, 3)        \
  X(kNcclMean, ncclAvg, 4)       \
  X(kNcclI8, ncclInt8, 0)        \
  X(kNcclU8, ncclUint8, 1)       \
  X(kNcclI32, ncclInt32, 2)      \
  X(kNcclU32, ncclUint32, 3)     \
  X(kNcclI64, ncclInt64, 4)      \
  X(kNcclU64, ncclUint64, 5)     \
  X(kNcclF16, ncclFloat16, 6)    \
  X(kNcclF32, ncclFloat32, 7)    \
  X(kNcclF64, ncclFloat64, 8)    \
  X(kNcclBf16, ncclBfloat16, 9)

#define CUPOLA_NCCL_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_NCCL_CONSTANTS(CUPOLA_NCCL_DEFINE_CONSTANT)
#undef CUPOLA_NCCL_DEFINE_CONSTANT

#define CUPOLA_NCCL_ENTRY_POINTS(X)                                                                      \
  X(get_version, ncclGetVersion, (int*))                                                                 \
  X(create_id, ncclGetUniqueId, (NcclId*))                                                               \
  X(create, ncclCommInitRank, (NcclHandle*, int, NcclId, int))                                           \
  X(destroy, ncclCommDestroy, (NcclHandle))                                                              \
  X(abort, ncclCommAbort, (NcclHandle))                                                                  \
  X(get_error, ncclCommGetAsyncError, (NcclHandle, int*))                                                \
  X(group_start, ncclGroupStart, ())                                                                     \
  X(group_end, ncclGroupEnd, ())                                                                         \
  X(all_reduce, ncclAllReduce, (const void*, void*, size_t, int, int, NcclHandle, StreamHandle))         \
  X(reduce_scatter, ncclReduceScatter, (const void*, void*, size_t, int, int, NcclHandle, StreamHandle)) \
  X(all_gather, ncclAllGather, (const void*, void*, size_t, int, NcclHandle, StreamHandle))              \
  X(broadcast, ncclBroadcast, (const void*, void*, size_t, int, int, NcclHandle, StreamHandle))          \
  X(send, ncclSend, (const void*, size_t, int, int, NcclHandle, StreamHandle))                           \
  X(receive, ncclRecv, (void*, size_t, int, int, NcclHandle, StreamHandle))

}  // namespace cupola::cuda
