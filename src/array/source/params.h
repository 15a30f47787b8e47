#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cupola::array {

// A parameter that differs between two runs of one plan.
struct Patch {
  enum class Source : uint8_t {
    address,  // of the term's element 0, plus `displacement` bytes
    bits,     // the term's constant or seed
    scratch,  // the address of the kernel's scratch memory, plus `displacement`
    report,   // where a bad index along the term's axis `displacement` is reported
  };

  Source source;
  size_t term = 0;
  int64_t displacement = 0;
  size_t offset = 0;
  size_t size = 0;
};

// A generated kernel's one parameter. It carries every size, stride and constant, so that the source has
// none.
class Params {
 public:
  // These give the text that reads the field. A name that is added again keeps its first field.
  std::string add(std::string_view type, size_t size, const std::string& name, uint64_t bits);
  std::string add(std::string_view type, size_t size, const std::string& name, const Patch& patch);

  struct Packed {
    std::string declaration;
    std::vector<std::byte> bytes;
    std::vector<Patch> patches;
  };
  // As in a scalar pack, fields of one size are grouped, and the whole is padded to 8 bytes.
  Packed pack() const;

 private:
  struct Field {
    std::string type;
    size_t size;
    std::string name;
    uint64_t bits;
    std::optional<Patch> patch;
  };

  std::string add(Field field);

  std::vector<Field> fields_;
};

}  // namespace cupola::array
