#include "array/graph/operation.h"

#include "base/overloaded.h"
#include "base/text.h"

namespace cupola::array {
namespace {

// A pass over an axis brings its own loop, and an exchange between threads.
constexpr uint32_t kPassWeight = 8;
constexpr uint32_t kPhiloxWeight = 4;
// Ten rounds give four words.
constexpr uint32_t kPhiloxWork = 16;

}  // namespace

uint32_t weight_of(const Operation& operation) {
  return std::visit(Overloaded{
                        [](const ops::Constant&) { return 0U; },
                        [](const ops::RandomBits&) { return kPhiloxWeight; },
                        [](const ops::Reduce&) { return kPassWeight; },
                        [](const ops::Scan&) { return kPassWeight; },
                        [](const ops::Matmul&) { return kPassWeight; },
                        [](const ops::Call&) { return kPassWeight; },
                        [](const auto&) { return 1U; },
                    },
                    operation);
}

uint32_t work_of(const Operation& operation) {
  if (const auto* element = std::get_if<ops::Element>(&operation))
    return static_cast<uint32_t>(element->op->cost);
  if (std::holds_alternative<ops::RandomBits>(operation)) return kPhiloxWork;
  // Each kernel that reads a concat is split into parts, and so is a new one to compile.
  return std::holds_alternative<ops::Concat>(operation) ? kPassWeight : weight_of(operation);
}

std::string describe_status(int64_t label, int64_t status) {
  if (label == IndexedAxis::kSingular) return "a matrix is singular";
  return concat("cholesky: a matrix is not positive definite, from its leading minor of order ", status);
}

std::span<const IndexedAxis> indexed_axes(const Operation& operation) {
  if (const auto* gather = std::get_if<ops::Gather>(&operation)) return gather->axes;
  if (const auto* write = std::get_if<ops::Write>(&operation)) return write->axes;
  return {};
}

}  // namespace cupola::array
