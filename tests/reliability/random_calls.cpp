#include "reliability/random_calls.h"

#include <thread>

#include "support/support.h"

namespace cupola::test {
namespace {

bool is_explained_by_misuse(cupola_status status) {
  return status == CUPOLA_ERROR_INVALID_HANDLE || status == CUPOLA_ERROR_INVALID_STATE ||
         status == CUPOLA_ERROR_OUT_OF_RANGE || status == CUPOLA_ERROR_TYPE_MISMATCH ||
         status == CUPOLA_ERROR_NOT_FOUND || status == CUPOLA_ERROR_OUT_OF_MEMORY;
}

template <class Visitor>
void for_each_shelf(World& world, const Visitor& visit) {
  std::apply(
      [&](auto&... shelves) { (visit(shelves), ...); },
      std::tie(world.contexts, world.streams, world.events, world.buffers, world.modules, world.kernels,
               world.signatures, world.packs, world.graphs, world.ops, world.inputs, world.results));
}

}  // namespace

World::World(const char* device_name, bool from_source) : device(device_name), has_source(from_source) {
  EXPECT_EQ(cupola_context_create(device, &home), CUPOLA_OK) << cupola_last_error();
  EXPECT_EQ(cupola_stream_create(home, &replays), CUPOLA_OK) << cupola_last_error();
}

World::~World() {
  clear();
  EXPECT_EQ(cupola_stream_release(replays), CUPOLA_OK);
  EXPECT_EQ(cupola_context_release(home), CUPOLA_OK);
}

void World::run(uint64_t seed, size_t threads, size_t calls_each) {
  std::vector<std::atomic<size_t>> successes(actions().size());
  std::atomic<size_t> stale = 0;
  {
    std::vector<std::jthread> callers;
    for (size_t thread = 0; thread < threads; ++thread) {
      callers.emplace_back([&, thread] {
        Caller caller(*this, seed * threads + thread);
        for (size_t call = 0; call < calls_each; ++call) {
          const auto [action, status] = caller.act();
          if (status == CUPOLA_OK) successes[action].fetch_add(1, std::memory_order_relaxed);
          if (status == CUPOLA_ERROR_INVALID_HANDLE) stale.fetch_add(1, std::memory_order_relaxed);
          ASSERT_TRUE(status == CUPOLA_OK || is_explained_by_misuse(status))
              << actions()[action].name << " gave " << cupola_status_name(status) << ": "
              << cupola_last_error();
        }
      });
    }
  }
  for (size_t action = 0; action < actions().size(); ++action)
    EXPECT_GT(successes[action], 0) << actions()[action].name << " never succeeded";
  EXPECT_GT(stale, calls_each * threads / 50);
}

void World::clear() {
  for_each_shelf(*this, [](auto& shelf) { shelf.clear(); });
  cupola_memory_stats stats = {sizeof stats};
  EXPECT_EQ(cupola_context_set_memory_limit(home, 0), CUPOLA_OK);
  EXPECT_EQ(cupola_context_trim(home, 0), CUPOLA_OK) << cupola_last_error();
  EXPECT_EQ(cupola_context_get_memory_stats(home, &stats), CUPOLA_OK);
  EXPECT_EQ(stats.in_use, 0);
  EXPECT_EQ(loans, 0);
}

cupola_slice Caller::cell(bool for_the_host) {
  const size_t index =
      world.cells_taken.fetch_add(1, std::memory_order_relaxed) % kCells + (for_the_host ? kCells : 0);
  return {
      .buffer = any(world.buffers), .byte_offset = index * 4 * sizeof(int), .count = 4, .type = CUPOLA_I32};
}

cupola_status Caller::release_anything() {
  std::vector<std::function<cupola_status()>> releases;
  for_each_shelf(
      world, [&](auto& shelf) { releases.emplace_back([&] { return shelf.release(shelf.at(random_())); }); });
  return releases[below(releases.size())]();
}

std::pair<size_t, cupola_status> Caller::act() {
  static const std::vector<size_t> kTickets = [] {
    std::vector<size_t> tickets;
    for (size_t action = 0; action < actions().size(); ++action)
      tickets.insert(tickets.end(), actions()[action].weight, action);
    return tickets;
  }();
  const size_t action = kTickets[below(kTickets.size())];
  return {action, actions()[action].take(*this)};
}

}  // namespace cupola::test
