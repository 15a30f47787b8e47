#include "compile/branches.h"

#include <algorithm>
#include <charconv>
#include <deque>

#include "base/error.h"
#include "compile/attempts.h"
#include "compile/conditionals.h"

namespace cupola {
namespace {

// Each round is a compile, and leaves every branch that is known by then to be in the way.
constexpr int kMostRounds = 8;

struct Outcome {
  size_t count_refused() const {
    if (!binary) return SIZE_MAX;
    return static_cast<size_t>(
        std::ranges::count_if(binary->kernels, [](const auto& kernel) { return !kernel.refusal.empty(); }));
  }

  std::optional<backend::Binary> binary;
  std::string obstacles;  // the kernels' refusals, or else why it does not compile
};

Outcome try_to_compile(backend::Compiler& compiler, const backend::CompileRequest& request,
                       const Inputs& inputs) {
  try {
    Outcome outcome{compile_as_needed(compiler, request, inputs)};
    for (const backend::Symbol& kernel : outcome.binary->kernels) outcome.obstacles += kernel.refusal + '\n';
    return outcome;
  } catch (const Error& error) {
    if (error.status() != CUPOLA_ERROR_COMPILE) throw;
    return {.obstacles = error.what()};
  }
}

// A copy of the user's text, in which branches are left one after another.
class EditedSources : Immovable {
 public:
  EditedSources(backend::CompileRequest original_request, Inputs original_inputs)
      : request(std::move(original_request)), inputs(std::move(original_inputs)) {
    files_.emplace_back(request.source.name, request.source.text);
    for (auto& [name, text] : request.headers) files_.emplace_back(name, text);
    for (auto& [name, text] : inputs.files) files_.emplace_back(name, text);
    inputs.differ_from_disk |= !inputs.files.empty();
    for (size_t known = 0; known != macros_.size();) {
      known = macros_.size();
      for (const ArchConditionals& file : files_) file.add_dependent_macros(macros_);
    }
  }

  // Returns whether anything has changed.
  bool avoid(std::string_view obstacles) {
    const size_t size_before = log.size();
    macros_left_.clear();
    const std::vector<std::string_view> lines = split(obstacles, '\n');
    for (const std::string_view line : lines) {
      if (line.find("error") != std::string_view::npos || line.find("cannot run") != std::string_view::npos)
        avoid_one(line);
    }
    // An error may be in a header or a template, and only the notes lead to the user's line.
    for (size_t i = 0; i < lines.size() && log.size() == size_before; ++i) {
      if (lines[i].find("warning") == std::string_view::npos) avoid_one(lines[i]);
    }
    return log.size() != size_before;
  }

  backend::CompileRequest request;
  Inputs inputs;
  std::string log;

 private:
  struct Place {
    size_t position;  // in the message
    ArchConditionals* file;
    size_t line;
  };

  // In the message's order, which has the innermost call first.
  std::vector<Place> places_in(std::string_view message) {
    std::vector<Place> places;
    for (ArchConditionals& file : files_) {
      const std::string prefix = file_name_of(file.name()) + ':';
      for (size_t at = message.find(prefix); at != std::string_view::npos;
           at = message.find(prefix, at + 1)) {
        size_t line = 0;
        std::from_chars(message.data() + at + prefix.size(), message.data() + message.size(), line);
        if (line != 0 && (at == 0 || !is_word_character(message[at - 1])))
          places.push_back({at, &file, line});
      }
    }
    std::ranges::sort(places, {}, &Place::position);
    return places;
  }

  void avoid_one(std::string_view message) {
    for (const Place& place : places_in(message)) {
      // Several kernels may meet one obstacle, and the branches around its callers can then stay.
      if (place.file->has_left(place.line) || leave_branch_for(place, message)) return;
    }
  }

  bool leave_branch_for(const Place& place, std::string_view message) {
    const auto note = [&](const ArchConditionals& file, size_t line) {
      if (line == 0) return false;
      log += concat(file.name(), ':', line,
                    ": warning: the host takes another branch here than a GPU, because of ", trim(message),
                    '\n');
      return true;
    };
    if (note(*place.file, place.file->leave_branch_around(place.line, macros_))) return true;
    bool has_left = false;
    for (const std::string_view word : place.file->words_on(place.line)) {
      for (ArchConditionals& file : files_) {
        if (macros_.contains(word) && !macros_left_.contains(word) &&
            note(file, file.leave_branch_that_defines(word, macros_)))
          macros_left_.emplace(word);
      }
      has_left |= macros_left_.contains(word);
    }
    return has_left;
  }

  std::deque<ArchConditionals> files_;
  ArchConditionals::Macros macros_{"__CUDA_ARCH__"};
  ArchConditionals::Macros macros_left_;  // in this round
};

bool mentions_architecture(const backend::CompileRequest& request, const Inputs& inputs) {
  const auto does = [](const auto& file) {
    const auto& [name, text] = file;
    return text.find("__CUDA_ARCH__") != std::string::npos;
  };
  return does(request.source) || std::ranges::any_of(request.headers, does) ||
         std::ranges::any_of(inputs.files, does);
}

}  // namespace

backend::Binary compile_runnable_branches(backend::Compiler& compiler, const backend::CompileRequest& request,
                                          const Inputs& inputs) {
  if (request.pass > backend::Pass::program_device_code || !mentions_architecture(request, inputs))
    return compile_as_needed(compiler, request, inputs);

  Outcome best = try_to_compile(compiler, request, inputs);
  if (best.count_refused() != 0) {
    EditedSources edited(request, inputs);
    std::string obstacles = best.obstacles;
    for (int round = 0; round < kMostRounds && edited.avoid(obstacles); ++round) {
      Outcome outcome = try_to_compile(compiler, edited.request, edited.inputs);
      obstacles = outcome.obstacles;
      // Edits that let no more kernels run are not worth their difference from a GPU.
      if (!outcome.binary || outcome.count_refused() >= best.count_refused()) continue;
      outcome.binary->log = trim(edited.log + outcome.binary->log);
      best = std::move(outcome);
    }
  }
  if (!best.binary) fail(CUPOLA_ERROR_COMPILE, best.obstacles);
  return std::move(*best.binary);
}

}  // namespace cupola
