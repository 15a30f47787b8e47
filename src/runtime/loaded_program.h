#pragma once

#include "runtime/context.h"
#include "runtime/stream_uses.h"

namespace cupola {

// A program that is unloaded once it has no owner, and the streams that ran it have passed that point.
class LoadedProgram : Immovable {
 public:
  LoadedProgram(Device& device, std::unique_ptr<backend::Program> program)
      : device_(device), program_(std::move(program)) {}
  ~LoadedProgram() { device_.reclaimer().retire(uses_.timelines(), std::move(program_)); }

  backend::Program* operator->() const { return program_.get(); }
  void note_use(const std::shared_ptr<Timeline>& timeline) { uses_.note(timeline); }

 private:
  Device& device_;
  std::shared_ptr<backend::Program> program_;
  StreamUses uses_;
};

}  // namespace cupola
