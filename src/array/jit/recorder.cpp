#include "array/jit/recorder.h"

#include <cstring>
#include <set>

#include "array/jit/arena.h"
#include "array/launch/operations/writes.h"
#include "base/overloaded.h"

namespace cupola::array {
namespace {

class Recorder : Immovable {
 public:
  // It records on a stream of its own, so that the caller's stays free for other threads.
  Recorder(Stream& callers, const Binding& binding)
      : stream_(Stream::create(callers.context(), 0)), binding_(binding) {
    stream_->wait_for(*callers.timeline());
    stream_->begin_capture(true);
    recording_.capture = stream_->capture_point()->capture;
    const Engine::Lock lock(stream_->device());
    captured_ = Captured::of(recording_.capture);
    captured_->trace.emplace(recording_.capture, lock.engine.report_slots);
  }

  // A function that failed may have kept the stream.
  ~Recorder() {
    if (recording_.capture != nullptr) recording_.capture->finish();
  }

  Recording run(const JitFunction& function, std::span<const JitArgument> arguments) {
    std::vector<StandIn> stand_ins;
    with_lock(*stream_, [&](Session&) { stand_ins = make_stand_ins(arguments); });
    JitResults results = function(stream_, stand_ins);
    recording_.tag = results.tag;
    with_lock(*stream_, [&](Session& session) { evaluate_results(session, results.arrays); });
    with_lock(*stream_, move_home);
    std::vector<Step> steps = stream_->end_capture().second;

    const Engine::Lock lock(stream_->device());
    places_.resize(trace().placeholders().size());
    for (size_t area = 0; area < recording_.argument_areas; ++area) places_[area].area = area;
    for (const std::shared_ptr<Array>& result : results.arrays) add_result(*result);
    for (Step& step : steps) add_step(step);
    place_temporaries();
    recording_.formulas = std::move(trace().formulas);
    recording_.report_slots = trace().report_slots();
    return std::move(recording_);
  }

 private:
  // Where a placeholder's memory will be. Those of the arguments' areas come first.
  struct Place {
    std::optional<size_t> area;
    uint64_t offset = 0;
    std::optional<size_t> first_step;
    size_t last_step = 0;
  };

  Trace& trace() const { return *captured_->trace; }

  std::vector<StandIn> make_stand_ins(std::span<const JitArgument> arguments) {
    for (const ByteRange& area : binding_.areas) {
      trace().allocate(*stream_, area.begin % Expression::kVectorBytes + area.size());
      recording_.areas.push_back({.size = area.size(), .has_gaps = true});
    }
    trace().argument_areas = recording_.argument_areas = binding_.areas.size();
    std::vector<StandIn> stand_ins;
    for (const JitArgument& argument : arguments) {
      stand_ins.push_back(std::visit(
          Overloaded{
              [&](const Array*) {
                return StandIn(arrays_.emplace_back(stand_in(binding_.arrays[arrays_.size()])));
              },
              [&](const Real& real) { return StandIn(trace().to_arg(trace().formulas.add_argument(real))); },
              [](const cupola_arg& number) { return StandIn(number); },
          },
          argument));
    }
    return stand_ins;
  }

  std::shared_ptr<Array> stand_in(const Binding::BoundArray& bound) {
    const Array& array = *bound.array;
    Layout layout = array.layout();
    const bool is_empty = bound.range.size() == 0;
    if (!bound.area && !is_empty) return array.view(std::move(layout));
    const auto count = static_cast<int64_t>(bound.range.size() / array.type().size());
    auto node = std::make_shared<Node>(ops::Constant{}, array.type(), Dims{count});
    node->capture = recording_.capture;
    if (!is_empty) {
      const ByteRange& area = binding_.areas[*bound.area];
      const std::shared_ptr<Buffer>& buffer = trace().placeholders()[*bound.area].buffer;
      Memory::of(*buffer).attach(node, buffer, base_of(*bound.area) + (bound.range.begin - area.begin));
      layout.offset -= layout.bounds().first;
      if (bound.range == area && layout.is_contiguous()) recording_.areas[*bound.area].has_gaps = false;
    }
    node->held = node->was_held = true;
    auto storage = std::make_shared<Storage>(stream_->device(), std::move(node));
    if (!is_empty && !recording_.areas[*bound.area].has_gaps &&
        std::ranges::count(binding_.arrays, bound.area, &Binding::BoundArray::area) == 1) {
      storage->home = storage->node;
      trace().arguments.push_back(storage);
    }
    return std::make_shared<Array>(std::move(storage), std::move(layout), array.is_read_only());
  }

  // The address that stands for the start of a placeholder's area. An argument keeps its misalignment.
  backend::Address base_of(size_t placeholder) const {
    const bool is_argument = placeholder < recording_.argument_areas;
    return trace().placeholders()[placeholder].buffer->address() +
           (is_argument ? binding_.areas[placeholder].begin % Expression::kVectorBytes : 0);
  }

  void evaluate_results(Session& session, std::span<std::shared_ptr<Array>> results) const {
    std::vector<NodePtr> pending;
    for (std::shared_ptr<Array>& result : results) {
      const Operand value = session.read(*result);
      // Each call would write a buffer that the function has made again, so its result is a copy.
      if (!value.node->is_pending() && value.node->buffer->was_created_on(*stream_))
        result = session.finish(copy_as(value, value.type()));
      pending.push_back(result->storage().node);
    }
    std::erase_if(pending, [](const NodePtr& node) { return !node->is_pending(); });
    std::ranges::stable_sort(pending, {}, &Node::sequence);
    session.evaluate(pending);
  }

  void add_result(const Array& result) {
    Layout layout = result.layout();
    const auto [known, is_new] = storages_.try_emplace(&result.storage(), recording_.result_storages.size());
    if (is_new) recording_.result_storages.push_back(storage_of(result));
    if (const std::optional<size_t> argument = recording_.result_storages[known->second].argument)
      layout.offset -= arrays_[*argument]->layout().offset;
    recording_.results.push_back({known->second, std::move(layout), result.is_read_only()});
  }

  Recording::ResultStorage storage_of(const Array& result) {
    for (size_t index = 0; index < arrays_.size(); ++index) {
      if (&arrays_[index]->storage() == &result.storage() && binding_.arrays[index].area)
        return {.argument = index};
    }
    const Node& node = *result.storage().node;
    const std::optional<size_t> own = trace().placeholder_at(node.buffer->address());
    if (!own || trace().placeholders()[*own].buffer != node.buffer) {
      Memory::of(node).require_value();
      hold({node.buffer, CUPOLA_ACCESS_READ});
      return {.fixed = result.view(Layout::contiguous(node.shape))};
    }
    if (!places_[*own].area) {
      places_[*own].area = recording_.areas.size();
      recording_.areas.push_back({.size = node.buffer->info().size});
    }
    return {.area = *places_[*own].area,
            .offset = node.count() > 0 ? node.address - base_of(*own) : 0,
            .type = node.type.id(),
            .count = node.count()};
  }

  void hold(const HeldBuffer& held) {
    const auto [known, is_new] = fixed_.try_emplace(held.buffer.get(), recording_.fixed_buffers.size());
    if (is_new) recording_.fixed_buffers.push_back(held);
    if (held.access == CUPOLA_ACCESS_WRITE) recording_.fixed_buffers[known->second].access = held.access;
  }

  void note_use(size_t placeholder, cupola_access access) {
    Place& place = places_[placeholder];
    place.last_step = recording_.steps.size();
    place.first_step = place.first_step.value_or(place.last_step);
    if (!place.area) return;
    Recording::Area& area = recording_.areas[*place.area];
    area.is_used = true;
    area.is_written |= access == CUPOLA_ACCESS_WRITE;
    area.is_exposed = Memory::of(*trace().placeholders()[placeholder].buffer).is_exposed;
  }

  void add_step(Step& step) {
    steps_before_.push_back(recording_.steps.size());
    std::vector<size_t> declared;
    for (const HeldBuffer& held : step.buffers) {
      const std::optional<size_t> own = trace().placeholder_at(held.buffer->address());
      if (own && trace().placeholders()[*own].buffer == held.buffer) {
        note_use(declared.emplace_back(*own), held.access);
      } else {
        hold(held);
      }
    }
    if (!step.command) return;
    if (step.kernel != nullptr && needed_.insert(step.kernel.get()).second)
      recording_.kernels.push_back(step.kernel);
    if (step.program != nullptr && needed_.insert(step.program.get()).second)
      recording_.programs.push_back(step.program);
    if (step.retained != nullptr) recording_.retained.push_back(std::move(step.retained));

    Recording::Step made{.command = std::move(*step.command),
                         .name = step.kernel != nullptr ? step.kernel->name() : step.internal_name,
                         .is_generated = step.program != nullptr,
                         .params = std::move(step.params)};
    // Until the temporaries are placed, a link's area is its placeholder.
    const auto link = [&](size_t place, backend::Address address, backend::Address anchor) {
      const std::optional<size_t> own = trace().placeholder_at(anchor);
      if (!own) return;
      made.links.push_back({place, *own, address - base_of(*own)});
      // A raw address does not say how it is used.
      if (std::ranges::count(declared, *own) == 0) note_use(*own, CUPOLA_ACCESS_WRITE);
    };
    const auto word_at = [&](size_t offset) {
      backend::Address word = 0;
      std::memcpy(&word, &made.params[offset], sizeof word);
      return word;
    };
    if (!std::holds_alternative<backend::Launch>(made.command)) {
      size_t place = 0;
      for_each_address(made.command, [&](backend::Address address) { link(place++, address, address); });
    } else if (auto* notes = static_cast<RecordedFlow*>(step.array_work.get())) {
      for (const auto& [offset, anchor] : notes->addresses) link(offset, word_at(offset), anchor);
      made.reals = std::move(notes->reals);
      made.seed_offsets = std::move(notes->seed_offsets);
    } else {
      for (size_t offset = 0; offset + sizeof(backend::Address) <= made.params.size(); ++offset)
        link(offset, word_at(offset), word_at(offset));
    }
    recording_.steps.push_back(std::move(made));
  }

  void place_temporaries() {
    const size_t arena = recording_.areas.size();
    std::vector<Temporary> temporaries;
    std::vector<Place*> owners;
    for (size_t index = 0; index < places_.size(); ++index) {
      Place& place = places_[index];
      const auto& [buffer, dropped_after] = trace().placeholders()[index];
      if (place.area || !place.first_step) continue;
      // A kernel may have saved its address, for any later one to use while its array lives.
      if (Memory::of(*buffer).is_exposed) {
        const size_t end =
            dropped_after < steps_before_.size() ? steps_before_[dropped_after] : recording_.steps.size();
        place.last_step = std::max(place.last_step + 1, end) - 1;
      }
      temporaries.push_back({buffer->info().size, *place.first_step, place.last_step});
      owners.push_back(&place);
    }
    recording_.areas.push_back({.size = pack_into_arena(temporaries), .is_used = true, .is_written = true});
    for (size_t index = 0; index < owners.size(); ++index) {
      owners[index]->area = arena;
      owners[index]->offset = temporaries[index].offset;
    }
    for (Recording::Step& step : recording_.steps) {
      for (Recording::Link& link : step.links) {
        link.offset += places_[link.area].offset;
        link.area = *places_[link.area].area;
      }
    }
  }

  const std::shared_ptr<Stream> stream_;
  const Binding& binding_;
  Recording recording_;
  std::shared_ptr<Captured> captured_;
  std::vector<std::shared_ptr<Array>> arrays_;  // the stand-ins

  std::vector<Place> places_;         // by placeholder
  std::vector<size_t> steps_before_;  // the recording's, for each of the capture's
  std::map<const Storage*, size_t> storages_;
  std::map<const Buffer*, size_t> fixed_;
  std::set<const void*> needed_;
};

}  // namespace

Recording record(Stream& stream, const JitFunction& function, std::span<const JitArgument> arguments,
                 const Binding& binding) {
  return Recorder(stream, binding).run(function, arguments);
}

}  // namespace cupola::array
