#include "array/source/params.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "params/param.h"

namespace cupola::array {

std::string Params::add(std::string_view type, size_t size, const std::string& name, uint64_t bits) {
  return add({std::string(type), size, name, bits});
}

std::string Params::add(std::string_view type, size_t size, const std::string& name, const Patch& patch) {
  return add({std::string(type), size, name, 0, patch});
}

std::string Params::add(Field field) {
  std::string text = "p." + field.name;
  if (std::ranges::find(fields_, field.name, &Field::name) == fields_.end())
    fields_.push_back(std::move(field));
  return text;
}

Params::Packed Params::pack() const {
  Packed packed{.declaration = "struct Params {\n"};
  for (size_t size = sizeof(uint64_t); size > 0; size /= 2) {
    for (const Field& field : fields_) {
      if (field.size != size) continue;
      const size_t offset = packed.bytes.size();
      packed.declaration += concat("  ", field.type, ' ', field.name, ";\n");
      packed.bytes.resize(offset + size);
      std::memcpy(&packed.bytes[offset], &field.bits, size);
      if (field.patch)
        packed.patches.push_back(
            {field.patch->source, field.patch->term, field.patch->displacement, offset, size});
    }
  }
  packed.declaration += "};\n";
  packed.bytes.resize(align_up(packed.bytes.size(), sizeof(uint64_t)));
  if (packed.bytes.size() > kMaxParamBytes) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED,
         "the expression has too many strides for one kernel; evaluate a part of it first");
  }
  return packed;
}

}  // namespace cupola::array
