#include "backend/host/checker/launch_check.h"

#include <shared_mutex>

#include "backend/host/checker/block_checker.h"
#include "base/process.h"
#include "base/thread_pool.h"

namespace cupola::host::checker {
namespace {

// Undoing a trial would also undo what another kernel had added to the same counter meanwhile. So a trial
// runs only while no other checked kernel does.
struct CheckedLaunches {
  std::shared_mutex running;
};

void check_constant_memory(Run& run) {
  const size_t bytes = run.kernel.module.constant_bytes();
  if (bytes <= kMaxConstantBytes) return;
  run.evidence.add({.kind = CUPOLA_FINDING_LIMIT,
                    .summary = concat("its module has ", bytes,
                                      " bytes of constant memory, and a GPU allows ", kMaxConstantBytes)},
                   {});
}

// Returns whether it ran to its end. If not, it has left no trace.
bool run_trial(Run& run, backend::FaultLatch& faults) {
  const uint64_t blocks = backend::volume(run.launch.shape.grid);
  const size_t threads = run.kernel.multiprocessors;
  const uint64_t batch = std::clamp<uint64_t>(blocks / (8 * threads), 1, 64);
  std::atomic<uint64_t> next = 0;
  per_process<ThreadPool>().share(std::min<uint64_t>(blocks, threads) - 1, [&] {
    const bool finished = quietly([&] {
      const auto checker = std::make_unique<BlockChecker>(run, faults);
      for (uint64_t first = 0; !run.is_stopped && (first = next.fetch_add(batch)) < blocks;) {
        for (uint64_t block = first; block < std::min(first + batch, blocks); ++block) checker->run(block);
      }
    });
    if (!finished) run.is_stopped = true;
  });
  if (run.is_stopped) run.footprints.undo_writes();
  return !run.is_stopped;
}

// Returns the kernel's fault, if it had one.
std::exception_ptr run_in_turns(Run& run, backend::FaultLatch& faults) {
  const uint64_t blocks = backend::volume(run.launch.shape.grid);
  const size_t resident =
      run.launch.shape.cooperative ? blocks : std::max(kMinResidentBlocks, run.kernel.multiprocessors);
  std::exception_ptr fault;
  Turns turns(blocks, resident, [&] {
    try {
      const auto checker = std::make_unique<BlockChecker>(run, faults);
      while (const auto block = run.turns->next_block()) {
        checker->run(*block);
        run.has_finished_block = true;
      }
    } catch (const Stopped&) {
      run.turns->start_no_more();
    } catch (const std::exception&) {
      if (!run.is_stopped.exchange(true)) fault = std::current_exception();
      run.turns->start_no_more();
    }
  });
  run.turns = &turns;
  turns.run();
  run.turns = nullptr;
  return fault;
}

void conclude(Run& run) {
  if (run.regions.needs_commits()) {
    run.shadow.for_each(
        [&](backend::Address start, const Page& page) { run.regions.commit(start, page.uses); });
    run.footprints.for_each(
        [&](backend::Address start, const Uses& uses) { run.regions.commit(start, uses); });
  }
  check_constant_memory(run);
  std::vector<backend::Finding> findings = run.evidence.findings();
  if (!findings.empty()) run.launch.inspection->report(std::move(findings));
}

}  // namespace

void run_checked(CheckedKernel& kernel, const backend::Launch& launch, backend::FaultLatch& faults) {
  const uint64_t blocks = backend::volume(launch.shape.grid);
  if (launch.inspection == nullptr)
    fail(CUPOLA_ERROR_INTERNAL, "a checked kernel was launched with no inspection");
  if (blocks > StampLayout::kMostBlocks)
    fail(CUPOLA_ERROR_UNSUPPORTED, "the checker takes at most ", StampLayout::kMostBlocks, " blocks");

  std::shared_mutex& running = per_process<CheckedLaunches>().running;
  if (blocks > 1 && kernel.multiprocessors > 1 && !launch.shape.cooperative && !kernel.needs_turns) {
    if (const std::unique_lock alone(running, std::try_to_lock); alone) {
      Run trial(kernel, launch);
      if (run_trial(trial, faults)) return conclude(trial);
      kernel.needs_turns = true;
    }
  }

  const std::shared_lock lock(running);
  Run run(kernel, launch);
  const std::exception_ptr fault = run_in_turns(run, faults);
  conclude(run);
  if (fault) std::rethrow_exception(fault);
}

}  // namespace cupola::host::checker
