#pragma once

#include <cupola/arg.h>

#include <array>
#include <span>
#include <string>

#include "base/error.h"

namespace cupola {

// Walks a flat array of arguments, and knows the path to where it is: "argument 2, member 1".
class ArgCursor {
 public:
  // Messages start with `subject`.
  ArgCursor(std::string_view subject, std::span<const cupola_arg> args) : subject_(subject), args_(args) {
    path_[0] = 0;
  }

  std::string_view subject() const { return subject_; }
  bool at_end() const { return next_ == args_.size(); }

  const cupola_arg& take() {
    ++path_[depth_];
    return args_[next_++];
  }

  // Calls `visit` on each member of `parent`, which was just taken. `visit` must walk a member's own members.
  template <class Visitor>
  void for_each_member(const cupola_arg& parent, const Visitor& visit) {
    if (depth_ == CUPOLA_MAX_ARG_DEPTH) {
      refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, " nests deeper than the limit of ", CUPOLA_MAX_ARG_DEPTH);
    }
    path_[++depth_] = 0;
    for (uint64_t i = 0; i < parent.value.members.count; ++i) {
      if (at_end()) {
        --depth_;
        refuse(CUPOLA_ERROR_INVALID_VALUE, " has ", count_of(parent.value.members.count, "member"),
               ", but the array of arguments ends after ", i);
      }
      visit(take());
    }
    --depth_;
  }

  // Fails with `parts` after the path of the argument last taken.
  template <class... Parts>
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(cupola_status status, const Parts&... parts) const {
    fail(status, subject_, ": ", path(), parts...);
  }

  // Puts the path before any error of `action`.
  template <class Action>
  auto blame(const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      refuse(error.status(), ": ", error.what());
    }
  }

  std::string path() const {
    std::string text = concat("argument ", path_[0]);
    for (size_t level = 1; level <= depth_; ++level) text += concat(", member ", path_[level]);
    return text;
  }

 private:
  std::string_view subject_;
  std::span<const cupola_arg> args_;
  size_t next_ = 0;
  size_t depth_ = 0;
  std::array<uint32_t, CUPOLA_MAX_ARG_DEPTH + 1> path_;  // only levels up to depth_ are set
};

}  // namespace cupola
