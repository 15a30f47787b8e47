#include "runtime/tuning/tuner.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "base/thread_pool.h"
#include "compile/link.h"
#include "runtime/event.h"
#include "runtime/launch.h"
#include "runtime/tuning/candidates.h"
#include "runtime/tuning/outputs.h"

namespace cupola::tuning {
namespace {

// Each candidate is timed briefly. Those near the best then take turns, so that a change of the clock's speed
// falls on all of them alike.
constexpr double kFirstMilliseconds = 10;
constexpr double kFinalMilliseconds = 100;
constexpr double kNearBest = 1.15;
constexpr size_t kMostFinalists = 6;
constexpr size_t kFewestRuns = 3;
constexpr size_t kMostRuns = 200;

// These say that a candidate does not suit, and not that anything is wrong with the device.
bool rules_out(const Error& error) {
  return std::ranges::count(std::array<cupola_status, 7>{CUPOLA_ERROR_COMPILE, CUPOLA_ERROR_LIMIT_EXCEEDED,
                                                         CUPOLA_ERROR_INVALID_VALUE,
                                                         CUPOLA_ERROR_TYPE_MISMATCH, CUPOLA_ERROR_UNSUPPORTED,
                                                         CUPOLA_ERROR_NOT_FOUND, CUPOLA_ERROR_CHECK_FAILED},
                            error.status()) != 0;
}

// A compiler's first error, or else the message's first line.
std::string_view gist_of(std::string_view message) {
  const std::vector<std::string_view> lines = split(message, '\n');
  const auto error = std::ranges::find_if(
      lines, [](std::string_view line) { return line.find("error") != std::string_view::npos; });
  return error != lines.end() ? *error : message.substr(0, message.find('\n'));
}

std::string describe(const Choice& choice) {
  const size_t axes = choice.block[2] != 1 ? 3 : choice.block[1] != 1 ? 2 : 1;
  return concat(choice.values, choice.values.empty() ? "" : ", ", "block ",
                join(std::span(choice.block).first(axes), "x"));
}

Pinned<Kernel> pin(std::shared_ptr<Kernel> kernel) {
  cupola_kernel handle = publish(std::move(kernel));
  Pinned<Kernel> pinned = lookup<Kernel>(handle);
  release<Kernel>(handle);
  return pinned;
}

class Tuner : Immovable {
 public:
  Tuner(Stream& stream, CompileJob job, const cupola_tune_options& options, std::span<const int64_t> size,
        std::span<const cupola_arg> args)
      : stream_(stream),
        job_(std::move(job)),
        options_(options),
        size_(size),
        args_(args),
        candidates_(options) {
    job_.request.checked = stream.device().checks_kernels();
  }

  std::shared_ptr<Module> run() {
    const Digest key = cache_key();
    std::optional<std::string> kept = (options_.flags & CUPOLA_TUNE_AGAIN) != 0 ? std::nullopt : recall(key);
    if (!kept) remember(key, kept.emplace(search()));
    FieldReader fields(*kept);
    const Candidate& best = candidates_.all.at(fields.number());
    // It is loaded anew, since the trials have changed its variables.
    return Module::compile(stream_.context(), candidates_.variants[best.variant].applied_to(job_),
                           best.choice, fields.text());
  }

 private:
  struct Trial {
    double median() const {
      std::vector<double> sorted = milliseconds;
      std::ranges::sort(sorted);
      return sorted.empty() ? HUGE_VAL : sorted[sorted.size() / 2];
    }

    const Candidate* candidate;
    std::optional<Pinned<Kernel>> kernel;
    std::optional<Error> failure;
    std::vector<double> milliseconds;
  };

  Digest cache_key() const {
    FieldWriter fields;
    const cupola_device_info& device = stream_.device().info();
    fields.add(concat("choice on ", device.name, ' ', device.multiprocessor_count,
                      stream_.device().is_checking() ? " checking " : " ", options_.tolerance, ' ',
                      to_hex(key_of_module(stream_.device().backend().compiler(), job_))));
    for (const Candidate& candidate : candidates_.all) write_choice(fields, candidate.choice);
    fields.add(options_.key != nullptr ? concat("key ", options_.key) : join(size_));
    return digest_of(fields.bytes());
  }

  // Gives the best one's index and the table, as fields.
  std::string search() {
    compile_all();
    try {
      for (Trial& trial : trials_) {
        show_progress("timing", static_cast<size_t>(&trial - trials_.data()), trials_.size());
        if (!trial.failure) try_out(trial);
      }
      time_finalists();
    } catch (const std::exception&) {
      if (outputs_) quietly([&] { outputs_->restore(); });
      throw;
    }
    if (outputs_) outputs_->restore();
    stream_.synchronize();
    show("");

    const Trial& best = *ranked()[0];
    if (best.failure) {
      fail(best.failure->status(), "tune: no candidate runs. With ", describe(best.candidate->choice), ": ",
           best.failure->what());
    }
    FieldWriter fields;
    fields.add(static_cast<uint64_t>(&best - trials_.data()));
    fields.add(table());
    show(table());
    return fields.bytes();
  }

  void compile_all() {
    std::vector<std::shared_ptr<Kernel>> kernels(candidates_.variants.size());
    std::vector<std::optional<Error>> failures(kernels.size());
    std::atomic<size_t> done = 0;
    run_side_by_side(kernels.size(), [&](size_t index) {
      const Variant& variant = candidates_.variants[index];
      try {
        kernels[index] =
            Kernel::find(Module::compile(stream_.context(), variant.applied_to(job_)), variant.kernel);
      } catch (const Error& error) {
        if (!rules_out(error)) throw;
        failures[index] = error;
      }
      show_progress("compiling", ++done, kernels.size());
    });
    for (const Candidate& candidate : candidates_.all) {
      Trial& trial =
          trials_.emplace_back(Trial{.candidate = &candidate, .failure = failures[candidate.variant]});
      if (!trial.failure) trial.kernel = pin(kernels[candidate.variant]);
    }
  }

  void try_out(Trial& trial) {
    const Choice& choice = trial.candidate->choice;
    try {
      // An empty grid checks the arguments, and evaluates the arrays among them.
      cupola_launch_config empty = config_for(choice, size_);
      empty.grid[0] = 0;
      launch(stream_, *trial.kernel, empty, args_);
      if (!outputs_) outputs_.emplace(stream_, *(*trial.kernel)->signature(), args_, options_.tolerance);
      time_once(trial);
      if (const auto how = outputs_->compare())
        fail(CUPOLA_ERROR_CHECK_FAILED, "its result is not the first one's: ", *how);
    } catch (const Error& error) {
      if (!rules_out(error)) fail(error.status(), "tune: with ", describe(choice), ": ", error.what());
      trial.failure = error;
      return;
    }
    time_in_turns({&trial}, kFirstMilliseconds);
  }

  double time_once(const Trial& trial) {
    outputs_->restore();
    start_.record(stream_);
    launch(stream_, *trial.kernel, config_for(trial.candidate->choice, size_), args_);
    end_.record(stream_);
    stream_.synchronize();
    return end_.milliseconds_since(start_);
  }

  void time_in_turns(const std::vector<Trial*>& trials, double milliseconds) {
    for (Trial* trial : trials) trial->milliseconds.clear();
    double spent = 0;
    for (size_t runs = 0; runs < kFewestRuns || (runs < kMostRuns && spent < milliseconds); ++runs) {
      for (Trial* trial : trials) spent += trial->milliseconds.emplace_back(time_once(*trial));
    }
  }

  void time_finalists() {
    std::vector<Trial*> finalists = ranked();
    const double bound = finalists[0]->median() * kNearBest;
    std::erase_if(finalists, [&](const Trial* trial) { return trial->failure || trial->median() > bound; });
    finalists.resize(std::min(finalists.size(), kMostFinalists));
    if (finalists.size() > 1) time_in_turns(finalists, kFinalMilliseconds);
  }

  // The fastest first, and those that were left out last.
  std::vector<Trial*> ranked() {
    std::vector<Trial*> all;
    for (Trial& trial : trials_) all.push_back(&trial);
    std::ranges::stable_sort(all, {}, &Trial::median);
    return all;
  }

  std::string table() {
    size_t width = 0;
    for (const Trial& trial : trials_) width = std::max(width, describe(trial.candidate->choice).size());
    std::string text = concat(options_.kernel, " on ", stream_.device().info().name, '\n');
    for (const Trial* trial : ranked()) {
      std::string line = describe(trial->candidate->choice);
      line.resize(width + 2, ' ');
      text += concat("  ", line,
                     trial->failure ? concat("left out: ", gist_of(trial->failure->what()))
                                    : concat(std::round(trial->median() * 1e4) / 10, " us"),
                     '\n');
    }
    return text;
  }

  // On a terminal, each text replaces the line of progress.
  void show(const std::string& text) const {
    if ((options_.flags & CUPOLA_TUNE_QUIET) == 0)
      (void)std::fputs(concat(is_on_terminal_ ? "\r\033[K" : "", text).c_str(), stderr);
  }

  void show_progress(std::string_view stage, size_t done, size_t count) const {
    if (is_on_terminal_) show(concat("tuning ", options_.kernel, ": ", stage, ' ', done, " of ", count));
  }

  Stream& stream_;
  CompileJob job_;
  const cupola_tune_options& options_;
  const std::span<const int64_t> size_;
  const std::span<const cupola_arg> args_;
  const Candidates candidates_;
  const bool is_on_terminal_ = isatty(STDERR_FILENO) != 0;
  Event start_{stream_.device(), true};
  Event end_{stream_.device(), true};
  std::vector<Trial> trials_;
  std::optional<Outputs> outputs_;
};

}  // namespace

std::shared_ptr<Module> tune(Stream& stream, CompileJob job, const cupola_tune_options& options,
                             std::span<const int64_t> size, std::span<const cupola_arg> args) {
  stream.require_running("tuning");
  if ((options.flags & ~uint64_t{CUPOLA_TUNE_QUIET | CUPOLA_TUNE_AGAIN}) != 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, options.flags, " is not a set of CUPOLA_TUNE_ flags");
  if (std::ranges::count(size, 0) != 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, "tune: a size of 0 leaves nothing to time");
  for (const cupola_arg& arg : args) {
    if (arg.kind == CUPOLA_ARG_ADDRESS && arg.value.u64 != 0)
      fail(CUPOLA_ERROR_INVALID_VALUE,
           "tune: what a raw address points to cannot be put back; wrap it in a buffer");
  }
  return Tuner(stream, std::move(job), options, size, args).run();
}

}  // namespace cupola::tuning
