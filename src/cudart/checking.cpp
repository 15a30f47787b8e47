#include "cudart/checking.h"

#include "base/process.h"
#include "runtime/checking/work.h"

namespace cupola::cudart {
namespace {

// It outlasts a cudaDeviceReset.
struct Reporter {
  FindingHandler handler;
  checking::Findings known;
  std::mutex mutex;
};

}  // namespace

void set_finding_handler(FindingHandler handler) { per_process<Reporter>().handler = std::move(handler); }

bool is_checked() { return per_process<Reporter>().handler != nullptr; }

std::shared_ptr<const backend::Inspection> inspection_for(const Kernel& kernel,
                                                          std::span<const std::byte> params) {
  if (!is_checked()) return nullptr;
  const auto inspection = checking::inspection_of(*kernel.signature(), params, {});
  inspection->report = [&device = kernel.device()](const std::vector<backend::Finding>& findings) {
    auto& reporter = per_process<Reporter>();
    const std::scoped_lock lock(reporter.mutex);
    for (const backend::Finding& finding : findings) {
      if (const auto added = reporter.known.add(finding)) reporter.handler(*added);
      // The program's own handling of errors sees what it would see on a GPU.
      if (finding.fault)
        device.backend().faults().trip(concat("in kernel ", finding.kernel, ", ", finding.summary),
                                       *finding.fault);
    }
  };
  return inspection;
}

}  // namespace cupola::cudart
