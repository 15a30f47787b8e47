// All that the runtime knows of arrays, which are built on top of it.
#pragma once

#include <memory>

#include "base/handle_table.h"
#include "params/marshal.h"

namespace cupola {

class Buffer;
class Stream;

// Told of each use of a buffer that has arrays over it, so that pending work can run first.
class BufferWatcher : Immovable {
 public:
  virtual ~BufferWatcher() = default;
  virtual void before_use(Stream& stream, cupola_access access) = 0;
  // The use is about to join the stream's capture.
  virtual void before_recording(Stream& stream, cupola_access access) = 0;
};

// An array, as a launch sees it.
class ArrayArgument : Immovable {
 public:
  using Handle = cupola_array;
  static constexpr HandleKind kHandleKind = HandleKind::array;

  struct Place {
    std::shared_ptr<Buffer> buffer;
    ResolvedArray array;
  };

  virtual ~ArrayArgument() = default;

  // Fails unless the array is contiguous. A pending one is evaluated on `stream`, and refused without one.
  virtual Place place(Stream* stream) const = 0;
};

}  // namespace cupola
