#pragma once

#include "backend/fault_latch.h"
#include "backend/host/device/cupola/host/abi.cuh"
#include "backend/program.h"

namespace cupola::host {

namespace checker {
class CheckedModule;
struct CheckedKernel;
}  // namespace checker

class Function final : public backend::Function {
 public:
  Function(std::string name, const cupola_host::Entry& entry, backend::FunctionInfo info,
           size_t multiprocessors, checker::CheckedModule* checked_module);
  ~Function() override;

  const backend::FunctionInfo& info() const override { return info_; }
  size_t blocks_per_multiprocessor(size_t threads, size_t dynamic_shared_bytes) const override;
  size_t suggested_threads(size_t dynamic_shared_bytes) const override;

  // Runs the whole grid before it returns. Any failure trips `faults`.
  void run(const backend::Launch& launch, backend::FaultLatch& faults) const noexcept;

 private:
  void run_on_pool(const backend::Launch& launch, backend::FaultLatch& faults) const;
  void run_cooperatively(const backend::Launch& launch, backend::FaultLatch& faults) const;

  template <class Action>
  void reporting_to(backend::FaultLatch& faults, const Action& action) const noexcept;

  std::string name_;
  const cupola_host::Entry& entry_;
  backend::FunctionInfo info_;
  size_t multiprocessors_;
  std::unique_ptr<checker::CheckedKernel> checked_;  // null unless its module was built for checking
};

}  // namespace cupola::host
