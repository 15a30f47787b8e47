#include "backend/host/function.h"

#include <algorithm>
#include <thread>

#include "backend/host/block_runner.h"
#include "backend/host/checker/launch_check.h"
#include "base/error.h"
#include "base/process.h"
#include "base/thread_pool.h"

namespace cupola::host {

Function::Function(std::string name, const cupola_host::Entry& entry, backend::FunctionInfo info,
                   size_t multiprocessors, checker::CheckedModule* checked_module)
    : name_(std::move(name)), entry_(entry), info_(std::move(info)), multiprocessors_(multiprocessors) {
  if (checked_module != nullptr)
    checked_ = std::make_unique<checker::CheckedKernel>(entry, *checked_module, multiprocessors);
}

Function::~Function() = default;

size_t Function::blocks_per_multiprocessor(size_t /*threads*/, size_t /*dynamic_shared_bytes*/) const {
  return divide_rounding_up(kMinResidentBlocks, multiprocessors_);
}

size_t Function::suggested_threads(size_t /*dynamic_shared_bytes*/) const {
  return std::min<size_t>(info_.max_threads, 256);
}

template <class Action>
void Function::reporting_to(backend::FaultLatch& faults, const Action& action) const noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    const auto* fault = dynamic_cast<const KernelFault*>(&error);
    const backend::FaultKind kind = fault != nullptr ? fault->kind : backend::FaultKind::other;
    if (!quietly([&] { faults.trip(concat("in kernel ", name_, ", ", error.what()), kind); }))
      faults.trip(error.what(), kind);
  }
}

void Function::run(const backend::Launch& launch, backend::FaultLatch& faults) const noexcept {
  reporting_to(faults, [&] {
    if (checked_ != nullptr) return checker::run_checked(*checked_, launch, faults);
    launch.shape.cooperative ? run_cooperatively(launch, faults) : run_on_pool(launch, faults);
  });
}

void Function::run_on_pool(const backend::Launch& launch, backend::FaultLatch& faults) const {
  // Blocks are handed out in order, so one that spins on an earlier block's flag makes progress. A batch is
  // long enough to stream through memory, and short enough to balance uneven blocks.
  const uint64_t blocks = backend::volume(launch.shape.grid);
  const uint64_t batch = std::clamp<uint64_t>(blocks / (8 * multiprocessors_), 1, 512);
  std::atomic<uint64_t> next = 0;

  per_process<ThreadPool>().share(std::min<uint64_t>(blocks, multiprocessors_) - 1, [&] {
    reporting_to(faults, [&] {
      BlockRunner& runner = BlockRunner::of_this_thread();
      runner.prepare(entry_, launch, nullptr, faults);
      for (uint64_t first = 0; !faults.tripped() && (first = next.fetch_add(batch)) < blocks;) {
        for (uint64_t block = first; block < std::min(first + batch, blocks); ++block) runner.run(block);
      }
    });
  });
}

void Function::run_cooperatively(const backend::Launch& launch, backend::FaultLatch& faults) const {
  const uint64_t blocks = backend::volume(launch.shape.grid);
  GridBarrier barrier(blocks);
  const auto run_block = [&](uint64_t block) {
    reporting_to(faults, [&] {
      BlockRunner& runner = BlockRunner::of_this_thread();
      runner.prepare(entry_, launch, &barrier, faults);
      runner.run(block);
    });
    barrier.leave();
  };

  std::vector<std::jthread> threads;
  reporting_to(faults, [&] {
    for (uint64_t block = 0; block < blocks; ++block) threads.emplace_back(run_block, block);
  });
  if (threads.size() < blocks) barrier.leave();
}

}  // namespace cupola::host
