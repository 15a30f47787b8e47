// How element types appear in kernel source.
#pragma once

#include <optional>
#include <string>

#include "base/embedded.h"
#include "types/type.h"

namespace cupola {

constexpr std::string_view kTypesHeaderName = "cupola/types.cuh";

// The text of that header, and the files that it includes.
std::string types_header();
EmbeddedFiles type_device_files();

// "float", "cupola::f16", "cupola::opaque<32, 8>".
std::string device_name(Type type);

// Whether device_name needs the header.
bool needs_types_header(Type type);

// The element type that a C++ type in a demangled name is, if it is one.
std::optional<Type> type_from_device_name(std::string_view name);

}  // namespace cupola
