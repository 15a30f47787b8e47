/* All of the C interface. api.h has the conventions that it follows. */
#ifndef CUPOLA_CUPOLA_H
#define CUPOLA_CUPOLA_H

#include <cupola/api.h>
#include <cupola/arg.h>
#include <cupola/array.h>
#include <cupola/array_create.h>
#include <cupola/array_functions.h>
#include <cupola/array_math.h>
#include <cupola/array_move.h>
#include <cupola/array_view.h>
#include <cupola/binary.h>
#include <cupola/buffer.h>
#include <cupola/bundle.h>
#include <cupola/cache.h>
#include <cupola/check.h>
#include <cupola/chunks.h>
#include <cupola/communicator.h>
#include <cupola/context.h>
#include <cupola/dependency.h>
#include <cupola/device.h>
#include <cupola/dlpack.h>
#include <cupola/event.h>
#include <cupola/graph.h>
#include <cupola/interop.h>
#include <cupola/jit.h>
#include <cupola/kernel.h>
#include <cupola/launch.h>
#include <cupola/log.h>
#include <cupola/memory.h>
#include <cupola/module.h>
#include <cupola/pack.h>
#include <cupola/program.h>
#include <cupola/signature.h>
#include <cupola/slice.h>
#include <cupola/status.h>
#include <cupola/stream.h>
#include <cupola/tensor_map.h>
#include <cupola/transfer.h>
#include <cupola/tune.h>
#include <cupola/type.h>
#include <cupola/variable.h>
#include <cupola/version.h>

#endif
