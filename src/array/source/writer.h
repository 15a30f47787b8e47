#pragma once

#include <functional>
#include <map>
#include <set>

#include "array/plan/plan.h"
#include "array/source/params.h"
#include "base/text.h"

namespace cupola::array {

// Writes the body of one kernel. A schedule writes the loops and binds their counters; the writer then gives
// the text of any value, and first writes whatever that needs and is not yet in scope.
class Writer {
 public:
  using Action = std::function<void()>;

  // The body of a part of a batch gets its block's index as `block`.
  Writer(const Expression& expression, const PlannedKernel& planned, bool is_batched = false);

  const FusedKernel& kernel() const { return kernel_; }
  const Schedule& schedule() const { return schedule_; }
  std::string_view block_index() const { return is_batched_ ? "block" : "blockIdx.x"; }

  template <class... Parts>
  void line(const Parts&... parts) {
    body_.append(2 * depth_, ' ');
    (append(body_, parts), ...);
    body_ += '\n';
  }
  // What `inside` writes or binds is forgotten at the closing brace.
  void block(const std::string& header, const Action& inside);
  // Declares an Index, and gives its name.
  std::string declare(const std::string& name, const std::string& text);

  // Parameters.
  std::string size(const std::string& name, int64_t value);
  std::string scratch(const std::string& type, const std::string& name, size_t offset);
  std::string quotient(const std::string& dividend, const std::string& name, int64_t divisor);

  // Loops.
  std::string loop_name(ValueId loop);
  std::string extent(ValueId loop) { return size(loop_name(loop) + "_extent", kernel_[loop].extent); }
  void bind(ValueId loop, const std::string& text);
  // Binds `loops` from a row-major position among them, which counts `lanes` of the last as one.
  void decode(const std::string& position, const std::vector<ValueId>& loops, int64_t lanes = 1);

  // Values.
  std::string value(ValueId id);
  bool has(ValueId id) const { return !scope_.names[id].empty() || scope_.fetched.contains(id); }
  // A name for something that belongs to a value, such as "in3".
  std::string name_for(std::string_view prefix, ValueId id);
  void define(ValueId id, const std::string& text);
  // Says where a load that has been made can be read.
  void set_fetched(ValueId id, const std::string& text) { scope_.fetched[id] = text; }
  // Writes all that `roots` need and that does not vary with those loops.
  void hoist(const std::vector<ValueId>& roots, LoopSet varying);

  // Memory. With `lanes` above 1, a Pack.
  std::string address(ValueId id);
  // That address where each loop and index is 0.
  std::string pointer(ValueId id);
  std::string fetch(ValueId id, int64_t lanes = 1, const std::string& count = "", bool early = false);
  // `condition`, if it is not empty, and that the store's indices are in range.
  std::string may_store(ValueId store, std::string condition);
  void store(ValueId store, const std::string& condition);
  std::string combining_function(Combiner combiner, bool is_in_shared_memory);
  void store_all(const std::string& condition = "");

  // Reductions and scans.
  std::string reducer(ValueId id);
  // One element's contribution.
  std::string state(ValueId id);
  void define_from_state(ValueId id, const std::string& text);

  void include(const std::string& name) { includes_.insert(name); }

  struct Result {
    std::set<std::string> includes;
    std::string own_operations;  // a user's, which must not see Cupola's names
    std::string declarations;    // `Index`, `Params` and the built-in operations
    std::string statements;
    Params::Packed params;
  };
  Result finish() const;

 private:
  struct Scope {
    std::vector<std::string> names;  // by value; empty where it is not in scope
    std::map<ValueId, std::string> fetched;
    LoopSet bound = 0;
  };

  std::string offset(const Affine& at);
  std::string position(ValueId id);
  std::string compute(ValueId id);
  bool inlines(const ElementOp& op) const;
  std::string call(const Value& element);

  const Expression& expression_;
  const FusedKernel& kernel_;
  const Schedule& schedule_;
  const bool is_batched_;

  std::string body_;
  size_t depth_ = 1;
  Scope scope_;
  Params params_;
  std::set<std::string> includes_ = {"math"};

  // Everything is numbered in the order of its first use, so that kernels that differ only in sizes get one
  // text.
  std::map<ValueId, size_t> value_numbers_;
  std::map<ValueId, size_t> loop_numbers_;
  std::map<std::vector<Summand>, size_t> stride_numbers_;
  std::map<Digest, std::string> functions_;
  std::string own_definitions_;
  std::string built_in_definitions_;
};

}  // namespace cupola::array
