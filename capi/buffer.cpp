#include <cupola/buffer.h>
#include <cupola/transfer.h>

#include "capi/barrier.h"
#include "runtime/buffer.h"
#include "runtime/transfer.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_buffer_create(cupola_stream stream, cupola_type type, size_t count, cupola_buffer* out) {
  return cupola_buffer_create_in(stream, CUPOLA_MEMORY_POOL, type, count, out);
}

cupola_status cupola_buffer_create_in(cupola_stream stream, cupola_memory_kind memory, cupola_type type,
                                      size_t count, cupola_buffer* out) {
  return produce(out,
                 [&] { return publish(Buffer::create(*lookup<Stream>(stream), memory, Type(type), count)); });
}

cupola_status cupola_buffer_release(cupola_buffer buffer) { return release_handle<Buffer>(buffer); }

cupola_status cupola_buffer_get_info(cupola_buffer buffer, cupola_buffer_info* info) {
  return produce_struct(info, [&] { return lookup<Buffer>(buffer)->info(); });
}

cupola_status cupola_buffer_access(cupola_stream stream, cupola_buffer buffer, cupola_access access) {
  return guarded([&] { note_access(*lookup<Stream>(stream), buffer, access); });
}

cupola_status cupola_upload(cupola_stream stream, const cupola_slice* destination, const void* source,
                            size_t size) {
  return guarded([&] {
    upload(*lookup<Stream>(stream), require(destination, "destination"),
           require_bytes(source, size, "source"));
  });
}

cupola_status cupola_download(cupola_stream stream, void* destination, size_t size,
                              const cupola_slice* source) {
  return guarded([&] {
    download(*lookup<Stream>(stream), require_bytes(destination, size, "destination"),
             require(source, "source"));
  });
}

cupola_status cupola_copy(cupola_stream stream, const cupola_slice* destination, const cupola_slice* source) {
  return guarded(
      [&] { copy(*lookup<Stream>(stream), require(destination, "destination"), require(source, "source")); });
}

cupola_status cupola_copy_between_devices(cupola_stream stream, const cupola_slice* destination,
                                          const cupola_slice* source) {
  return guarded([&] {
    copy_between_devices(*lookup<Stream>(stream), require(destination, "destination"),
                         require(source, "source"));
  });
}

cupola_status cupola_fill(cupola_stream stream, const cupola_slice* destination, const cupola_arg* value) {
  return guarded(
      [&] { fill(*lookup<Stream>(stream), require(destination, "destination"), require(value, "value")); });
}
