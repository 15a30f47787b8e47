// Several independent maps in one launch, as the parts of a concat are.
//
// Each part has a range of the launch's blocks, and an entry with its parameters in a table. Parts with the
// same text share one function. So `concat([a + 1, b * 2])` is a kernel with two functions and a table of two
// entries, and a stack of 200 rows has one function and takes as many launches as its table needs.
#pragma once

#include "array/source/generate.h"
#include "array/source/writer.h"

namespace cupola::array {

class Batch {
 public:
  // False, with nothing added, if the part needs another batch.
  bool add(const Writer::Result& body, uint32_t blocks);
  size_t size() const { return entries_.size(); }

  // `parts` are what was added.
  std::vector<GeneratedKernel> launches(const std::string& name, std::span<const PlannedKernel> parts) const;

 private:
  struct Entry {
    std::map<std::string, Writer::Result>::const_iterator function;
    uint32_t blocks;
    Params::Packed params;
  };

  std::string text(const std::string& name, size_t capacity) const;

  // By their text, so that the order of the parts makes no other kernel.
  std::map<std::string, Writer::Result> functions_;
  std::vector<Entry> entries_;
  size_t entry_bytes_ = 0;
};

}  // namespace cupola::array
