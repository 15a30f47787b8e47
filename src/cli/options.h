#pragma once

#include <deque>

#include "cli/commands.h"

namespace cupola::cli {

inline std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

// The compile options, and all that they point to.
class Options {
 public:
  explicit Options(const CompileRequest& request)
      : flags_(c_strings(request.flags)), instantiations_(c_strings(request.instantiations)) {
    for (const std::string& binding : request.types) {
      const size_t equals = binding.find('=');
      types_.push_back({type_names_.emplace_back(binding, 0, equals).c_str(),
                        ask<cupola_type>(cupola_type_parse, binding.c_str() + equals + 1)});
    }
    for (const std::string& path : request.links) links_.push_back({.name = path.c_str()});
  }

  cupola_compile_options get() const {
    return {.struct_size = sizeof(cupola_compile_options),
            .flags = flags_.data(),
            .flag_count = flags_.size(),
            .instantiations = instantiations_.data(),
            .instantiation_count = instantiations_.size(),
            .types = types_.data(),
            .type_count = types_.size(),
            .links = links_.data(),
            .link_count = links_.size()};
  }

 private:
  std::vector<const char*> flags_;
  std::vector<const char*> instantiations_;
  std::deque<std::string> type_names_;
  std::vector<cupola_type_binding> types_;
  std::vector<cupola_source> links_;
};

}  // namespace cupola::cli
