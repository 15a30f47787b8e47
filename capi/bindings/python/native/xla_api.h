// The part of XLA's foreign function interface that a handler needs, declared here so that the module builds
// with no JAX. tests/python/test_jax.py holds it to jaxlib's header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cupola::python::xla {

// The oldest version that has all of this.
constexpr int kMajorVersion = 0;
constexpr int kMinorVersion = 1;
constexpr int kMetadataExtension = 1;
constexpr int kInternalError = 13;

struct Error;
struct Context;

struct Extension {
  size_t struct_size;
  int type;
  Extension* next;
};

// Each of the others starts so.
struct Head {
  size_t struct_size;
  Extension* extension = nullptr;
};

struct Version {
  Head head;
  int major_version;
  int minor_version;
};

struct Metadata {
  size_t struct_size;
  Version version;
  uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct Buffer {
  Head head;
  int type;
  void* data;
};

struct Buffers {
  Head head;
  int64_t size;
  int* kinds;
  Buffer** items;
};

struct Array {
  int type;
  size_t size;
  void* data;
};

struct Attributes {
  Head head;
  int64_t size;
  int* kinds;
  void* names;
  Array** items;
};

struct ErrorRequest {
  Head head;
  const char* message;
  int code;
};

struct StreamRequest {
  Head head;
  Context* context;
  void* stream = nullptr;
};

struct OrdinalRequest {
  Head head;
  Context* context;
  int32_t ordinal = 0;
};

struct Api {
  Head head;
  Version version;
  void* internal;
  Error* (*create_error)(ErrorRequest*);
  void* before_stream[3];
  Error* (*get_stream)(StreamRequest*);
  void* before_ordinal[12];
  Error* (*get_ordinal)(OrdinalRequest*);
};

struct CallFrame {
  Head head;
  const Api* api;
  Context* context;
  int stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

}  // namespace cupola::python::xla
