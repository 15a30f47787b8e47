#include <array>
#include <map>

#include "conformance/fixture.h"
#include "conformance/math/samples.h"
#include "conformance/math/verdict.h"

namespace cupola::test {
namespace {

// A family's module on one device.
class Evaluator {
 public:
  Evaluator(const Context& context, const Family& family)
      : stream_(context), kernel_(Module::compile(context, family.source).kernel("evaluate")) {}

  std::vector<Result> run(size_t row, const std::vector<Operands>& samples) const {
    constexpr size_t kBlock = 128;
    const auto* bytes = reinterpret_cast<const uint8_t*>(samples.data());
    auto operands = to_buffer(stream_, std::span(bytes, samples.size() * sizeof(Operands)));
    Buffer<uint8_t> output(stream_, samples.size() * sizeof(Result));
    launch(kernel_, {stream_, samples.size() / kBlock, kBlock}, static_cast<int>(row), operands, output);
    std::vector<Result> results(samples.size());
    download(stream_, std::span(reinterpret_cast<uint8_t*>(results.data()), output.size()), output);
    return results;
  }

 private:
  Stream stream_;
  Kernel kernel_;
};

class MathApi : public OnDevice, public testing::WithParamInterface<const Family*> {
 protected:
  const std::vector<Operands>& samples(const Row& row) {
    auto& known = samples_[std::to_array(row.operands)];
    if (known.empty()) known = samples_for(row.operands);
    return known;
  }

  const Family& family = *GetParam();

 private:
  std::map<std::array<Kind, 3>, std::vector<Operands>> samples_;
};

TEST_P(MathApi, GivesTheSameOnTheHostAsOnAGpu) {
  if (!on_gpu()) GTEST_SKIP() << "comparing the host with a GPU needs the GPU";
  const Evaluator gpu(context, family);
  const Evaluator host(Context("host"), family);
  std::string report;
  for (size_t index = 0; index < family.rows.size(); ++index) {
    const Row& row = family.rows[index];
    if (!row.runs_on_gpu) continue;
    const auto& operands = samples(row);
    const auto expected = gpu.run(index, operands);
    const auto results = host.run(index, operands);
    Verdict verdict(row);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Bound bound = row.bound(operands[i]);
      if (bound.holds_for_gpu) verdict.compare(operands[i], bound, results[i], expected[i]);
    }
    report += verdict.complaint();
    if (format_of(results[0]) != format_of(expected[0])) {
      report += std::string(row.expression) + " has another result type\n";
    }
  }
  if (!report.empty()) FAIL() << "(operands) host vs GPU:\n" << report;
}

TEST_P(MathApi, MatchesItsReferencesOnTheHost) {
  SKIP_UNLESS_HOST();
  const Evaluator host(context, family);
  std::string report;
  bool lacks_references = false;
  for (size_t index = 0; index < family.rows.size(); ++index) {
    const Row& row = family.rows[index];
    const auto& operands = samples(row);
    const auto results = host.run(index, operands);
    if (row.reference == nullptr) {
      lacks_references = true;
      continue;
    }
    Verdict verdict(row);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Bound bound = row.bound(operands[i]);
      if (bound.holds_for_reference)
        verdict.compare(operands[i], bound, results[i], row.reference(operands[i]));
    }
    report += verdict.complaint();
  }
  if (!report.empty()) FAIL() << "(operands) host vs reference:\n" << report;
  if (lacks_references) GTEST_SKIP() << "the references need the CUDA toolkit's headers";
}

std::vector<const Family*> each_family() {
  std::vector<const Family*> all;
  for (const Family& family : families()) all.push_back(&family);
  return all;
}

INSTANTIATE_TEST_SUITE_P(, MathApi, testing::ValuesIn(each_family()),
                         [](const auto& instance) { return instance.param->name; });

}  // namespace
}  // namespace cupola::test
