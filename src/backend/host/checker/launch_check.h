// Runs a kernel that was built for checking.
#pragma once

#include "backend/host/checker/evidence.h"
#include "backend/host/checker/footprints.h"
#include "backend/host/checker/ordering.h"
#include "backend/host/checker/regions.h"
#include "backend/host/checker/turns.h"

namespace cupola::host::checker {

struct CheckedKernel {
  CheckedKernel(const cupola_host::Entry& of_entry, CheckedModule& in_module, size_t threads)
      : entry(of_entry), module(in_module), multiprocessors(threads), needs_turns(module.counts_lines()) {}

  const cupola_host::Entry& entry;
  CheckedModule& module;
  size_t multiprocessors;
  std::atomic<bool> needs_turns;  // a trial has failed before, or would be counted by gcov
};

// A report must be the same on each run, so blocks have to take turns. But most launches have nothing to
// report. So there is first a trial on all cores, which saves what it overwrites. At the first sign of a bug,
// or of blocks that signal each other, or of an effect that could not be undone, it is undone, and the launch
// starts again.
void run_checked(CheckedKernel& kernel, const backend::Launch& launch, backend::FaultLatch& faults);

// One run of the grid, a trial or in turns: what its blocks share.
struct Run : Immovable {
  Run(const CheckedKernel& checked, const backend::Launch& of_launch)
      : kernel(checked),
        launch(of_launch),
        order(backend::volume(launch.shape.grid)),
        regions(launch, kernel.module),
        evidence(launch, kernel.module) {}

  bool is_trial() const { return turns == nullptr; }

  const CheckedKernel& kernel;
  const backend::Launch& launch;
  Turns* turns = nullptr;
  std::atomic<bool> is_stopped = false;

  GridOrder order;
  GlobalRegions regions;
  Shadow shadow;          // of global memory, if blocks take turns
  Footprints footprints;  // in a trial
  Evidence evidence;

  // Of a cooperative launch.
  std::vector<Stamp> arrivals;
  uint64_t arrived = 0;
  uint64_t grid_barriers_passed = 0;
  bool has_finished_block = false;
};

}  // namespace cupola::host::checker
