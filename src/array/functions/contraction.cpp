// Sums of products over named axes. Each step is one matrix product, after the axes have been put in its
// order.
#include <cmath>
#include <map>

#include "array/functions/functions.h"

namespace cupola::array {
namespace {

// A letter stands for itself, and a number below the letters for an axis that has none.
using Labels = std::string;

// An operand with a label for each axis. None comes twice, and no axis has size 1.
struct Labelled {
  Operand operand;
  Labels labels;

  bool has(char label) const { return labels.find(label) != Labels::npos; }

  Operand in_order(const Labels& order) const {
    std::vector<int32_t> axes;
    for (const char label : order) axes.push_back(static_cast<int32_t>(labels.find(label)));
    return operand.viewed(permute_dims(operand.layout, axes));
  }
};

class Contraction {
 public:
  explicit Contraction(std::string_view operation) : operation_(operation) {}

  // A label that comes twice takes the diagonal. An axis of size 1 broadcasts.
  void add(const Operand& operand, const Labels& labels) {
    require_arithmetic(operation_, operand);
    Labelled term{operand.viewed({.offset = operand.layout.offset})};
    for (size_t axis = 0; axis < labels.size(); ++axis) {
      const int64_t size = operand.shape()[axis];
      int64_t& known = sizes_.try_emplace(labels[axis], 1).first->second;
      if ((size != 1 && known != 1 && size != known) || operand.shape()[labels.find(labels[axis])] != size) {
        fail(CUPOLA_ERROR_INVALID_VALUE, operation_, ": axis ", axis, " of shape ",
             to_string(operand.shape()), " differs in size from an axis that it goes with");
      }
      if (size == 1) continue;
      known = size;
      if (term.has(labels[axis])) {
        term.operand.layout.strides[term.labels.find(labels[axis])] += operand.layout.strides[axis];
      } else {
        term.operand.layout.add_axis(size, operand.layout.strides[axis]);
        term.labels += labels[axis];
      }
    }
    type_ = terms_.empty() ? operand.type() : common_type(operation_, type_, operand.type());
    terms_.push_back(std::move(term));
  }

  Operand finish(const Labels& output) && {
    output_ = output;
    for (Labelled& term : terms_) sum_what_only_it_has(term);
    while (terms_.size() > 1) multiply_cheapest_pair();
    return reshape(terms_[0].in_order(only(output, [&](char label) { return terms_[0].has(label); })),
                   shape_of(output));
  }

 private:
  template <class Test>
  static Labels only(Labels labels, const Test& test) {
    std::erase_if(labels, std::not_fn(test));
    return labels;
  }

  Dims shape_of(const Labels& labels) const {
    check_rank(operation_, labels.size());
    Dims shape;
    for (const char label : labels) shape.push_back(sizes_.at(label));
    check_shape(operation_, shape);
    return shape;
  }

  // Whether the result or a term other than those two has it.
  bool is_needed(char label, const Labelled& one, const Labelled& other) const {
    return output_.find(label) != Labels::npos || std::ranges::any_of(terms_, [&](const Labelled& term) {
             return &term != &one && &term != &other && term.has(label);
           });
  }

  void sum_what_only_it_has(Labelled& term) const {
    std::vector<int32_t> axes;
    for (const char label : term.labels) {
      if (!is_needed(label, term, term)) axes.push_back(static_cast<int32_t>(term.labels.find(label)));
    }
    term.operand = cast(term.operand, type_);
    if (axes.empty()) return;
    term.operand = reduce(CUPOLA_REDUCE_SUM, term.operand, {axes, false, type_.id()});
    term.labels = only(term.labels, [&](char label) { return is_needed(label, term, term); });
  }

  // The pair whose product is smallest beside the two of them.
  void multiply_cheapest_pair() {
    std::tuple<double, size_t, size_t> best(HUGE_VAL, 0, 1);
    for (size_t second = 1; second < terms_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const Labelled& one = terms_[first];
        const Labelled& other = terms_[second];
        double count = 1;
        for (const auto& [label, size] : sizes_)
          count *= (one.has(label) || other.has(label)) && is_needed(label, one, other)
                       ? static_cast<double>(size)
                       : 1;
        best = std::min(
            best, {count - static_cast<double>(one.operand.layout.count() + other.operand.layout.count()),
                   first, second});
      }
    }
    const auto [cost, first, second] = best;
    terms_[first] = multiplied(terms_[first], terms_[second]);
    terms_.erase(terms_.begin() + static_cast<ptrdiff_t>(second));
  }

  Labelled multiplied(const Labelled& lhs, const Labelled& rhs) const {
    const Labels batch =
        only(lhs.labels, [&](char label) { return rhs.has(label) && is_needed(label, lhs, rhs); });
    const Labels summed =
        only(lhs.labels, [&](char label) { return rhs.has(label) && !is_needed(label, lhs, rhs); });
    const Labels rows = only(lhs.labels, [&](char label) { return !rhs.has(label); });
    const Labels columns = only(rhs.labels, [&](char label) { return !lhs.has(label); });
    const auto matrices = [&](const Labelled& term, const Labels& first, const Labels& second) {
      return reshape(term.in_order(batch + first + second),
                     {count_of(shape_of(batch)), count_of(shape_of(first)), count_of(shape_of(second))});
    };
    const Operand left = matrices(lhs, rows, summed);
    const Operand right = matrices(rhs, summed, columns);
    const Labels labels = batch + rows + columns;
    return {reshape(summed.empty() ? left * right : matmul(left, right), shape_of(labels)), labels};
  }

  std::string_view operation_;
  std::vector<Labelled> terms_;
  std::map<char, int64_t> sizes_;
  Labels output_;
  Type type_{CUPOLA_BOOL};
};

bool is_letter(char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }

// The axes of an ellipsis count down to 1, so that they line up from the right.
Labels expanded(std::string_view subscripts, size_t rank_of_ellipsis) {
  Labels labels(subscripts);
  if (const size_t place = labels.find("..."); place != Labels::npos) {
    labels.erase(place, 3);
    for (size_t axis = 1; axis <= rank_of_ellipsis; ++axis) labels.insert(place, 1, static_cast<char>(axis));
  }
  return labels;
}

// How many axes it names by letters.
size_t count_letters(std::string_view subscripts) {
  const Labels letters = expanded(subscripts, 0);
  if (!std::ranges::all_of(letters, is_letter))
    fail(CUPOLA_ERROR_INVALID_VALUE, "einsum: ", quote(subscripts),
         " is not letters with at most one ellipsis");
  return letters.size();
}

}  // namespace

Operand einsum(std::string_view subscripts, std::span<const Operand> arrays) {
  constexpr size_t kMostOperands = 64;
  if (arrays.size() > kMostOperands)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "einsum: ", arrays.size(), " operands are past the limit of ",
         kMostOperands);
  std::string text(subscripts);
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::string_view rest = std::string_view(text).substr(0, arrow);
  if (static_cast<size_t>(std::ranges::count(rest, ',')) + 1 != arrays.size())
    fail(CUPOLA_ERROR_INVALID_VALUE, "einsum: ", quote(subscripts), " is not for ",
         cupola::count_of(arrays.size(), "operand"));

  Contraction contraction("einsum");
  Labels all;
  size_t most_unnamed = 0;
  for (const Operand& array : arrays) {
    const std::string_view own = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(own.size() + 1, rest.size()));
    const size_t unnamed = array.layout.rank() - std::min(count_letters(own), array.layout.rank());
    const Labels labels = expanded(own, unnamed);
    if (labels.size() != array.layout.rank())
      fail(CUPOLA_ERROR_INVALID_VALUE, "einsum: ", quote(own), " does not name the axes of shape ",
           to_string(array.shape()));
    contraction.add(array, labels);
    all += labels;
    most_unnamed = std::max(most_unnamed, unnamed);
  }

  std::string wanted = arrow != std::string::npos ? text.substr(arrow + 2) : "...";
  std::ranges::sort(all);
  for (const char label : all) {
    if (arrow == std::string::npos && is_letter(label) && std::ranges::count(all, label) == 1)
      wanted += label;
  }
  const size_t named = count_letters(wanted);
  const Labels output = expanded(wanted, most_unnamed);
  const auto is_sound = [&](char label) {
    return std::ranges::count(output, label) == 1 && all.find(label) != Labels::npos;
  };
  if (output.size() != named + most_unnamed || !std::ranges::all_of(output, is_sound))
    fail(CUPOLA_ERROR_INVALID_VALUE, "einsum: the result ", quote(wanted),
         " must name each of its axes once, by the operands' letters, and keep their ellipsis");
  return std::move(contraction).finish(output);
}

Operand tensordot(const Operand& array, const Operand& other, const AxisList& axes,
                  const AxisList& other_axes) {
  const auto refuse = [&] {
    fail(CUPOLA_ERROR_INVALID_VALUE, "tensordot: shapes ", to_string(array.shape()), " and ",
         to_string(other.shape()), " differ in the axes that are summed over");
  };
  if (!axes || !other_axes || axes->size() != other_axes->size()) refuse();
  to_axis_set("tensordot", axes, array.shape(), array.layout.rank());
  to_axis_set("tensordot", other_axes, other.shape(), other.layout.rank());
  Labels left = expanded("...", array.layout.rank());
  Labels right = Labels("abcdefghijklmnop").substr(0, other.layout.rank());
  Labels output = left + right;
  for (size_t i = 0; i < axes->size(); ++i) {
    const size_t own = to_axis("tensordot", (*axes)[i], array.shape());
    const size_t others = to_axis("tensordot", (*other_axes)[i], other.shape());
    if (array.shape()[own] != other.shape()[others]) refuse();
    std::erase(output, left[own]);
    std::erase(output, std::exchange(right[others], left[own]));
  }
  Contraction contraction("tensordot");
  contraction.add(array, left);
  contraction.add(other, right);
  return std::move(contraction).finish(output);
}

Operand cross(const Operand& array, const Operand& other, int32_t axis) {
  for (const Operand* each : {&array, &other}) {
    if (each->shape()[to_axis("cross", axis, each->shape())] != 3)
      fail(CUPOLA_ERROR_INVALID_VALUE, "cross: axis ", axis, " of shape ", to_string(each->shape()),
           " is not of size 3");
  }
  const auto minor = [&](int64_t first, int64_t second) {
    return slice_at(array, axis, first) * slice_at(other, axis, second) -
           slice_at(array, axis, second) * slice_at(other, axis, first);
  };
  return stack(std::array{minor(1, 2), minor(2, 0), minor(0, 1)}, axis);
}

}  // namespace cupola::array
