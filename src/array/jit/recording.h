// The work of a function under jit, with holes for what differs between calls.
//
// Its memory is a few areas: those of the arguments, one for each new result, and one arena for all the
// temporaries. Each address in a step is either fixed, or a link: an offset into an area.
#pragma once

#include "array/jit/binding.h"
#include "array/launch/index_errors/data_flow.h"
#include "runtime/kernel.h"

namespace cupola::array {

struct Recording {
  struct Area {
    size_t size = 0;
    bool is_used = false;
    bool is_written = false;
    bool is_exposed = false;  // to a user's kernel, which may save its address
    bool has_gaps = false;    // bytes that belong to no argument
  };

  struct Link {
    // The byte of a launch's parameters, or else the place among those that `for_each_address` visits.
    size_t place;
    size_t area;
    uint64_t offset;
  };

  struct Step {
    backend::Command command;
    const char* name = nullptr;
    bool is_generated = false;  // a kernel of the array engine's
    std::vector<std::byte> params;
    std::vector<Link> links;
    std::vector<RecordedFlow::RealParameter> reals;
    std::vector<size_t> seed_offsets;
  };

  // The storage of one or more results.
  struct ResultStorage {
    // One of these: a view of that array among the arguments, of an array that the function reaches by
    // itself, or of memory in an area.
    std::optional<size_t> argument;
    std::shared_ptr<Array> fixed;
    size_t area = 0;
    uint64_t offset = 0;
    cupola_type type = CUPOLA_TYPE_NONE;
    int64_t count = 0;
  };

  struct Result {
    size_t storage;
    Layout layout;  // for a view of an argument, with its offset from that argument's
    bool is_read_only;
  };

  size_t argument_areas = 0;
  std::vector<Area> areas;  // the arena is the last
  std::vector<Step> steps;
  std::vector<ResultStorage> result_storages;
  std::vector<Result> results;
  uint64_t tag = 0;
  Formulas formulas;

  // What the steps need besides.
  std::shared_ptr<Capture> capture;
  std::vector<HeldBuffer> fixed_buffers;
  std::vector<std::shared_ptr<Kernel>> kernels;
  std::vector<std::shared_ptr<LoadedProgram>> programs;
  std::vector<std::shared_ptr<ReportSlot>> report_slots;
  std::vector<std::shared_ptr<void>> retained;
};

// Calls `visit(Address&)` for each address of a command that is no launch.
template <class Visit>
void for_each_address(backend::Command& command, const Visit& visit) {
  if (auto* copy = std::get_if<backend::Copy>(&command)) {
    visit(copy->destination);
    visit(copy->source);
  } else if (auto* fill = std::get_if<backend::Fill>(&command)) {
    visit(fill->destination);
  } else if (auto* call = std::get_if<backend::LibraryCall>(&command)) {
    for (backend::Address& address : call->inputs) visit(address);
    for (backend::Address& address : call->outputs) visit(address);
    visit(call->workspace);
  } else if (auto* collective = std::get_if<backend::Collective>(&command)) {
    visit(collective->destination);
    visit(collective->source);
    for (backend::Collective::Message& message : collective->messages) visit(message.address);
  }
}

}  // namespace cupola::array
