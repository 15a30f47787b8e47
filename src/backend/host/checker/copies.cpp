// Asynchronous copies. The cells of a copy's target are marked until its thread waits for it, and then it
// counts as a write by that thread.
#include <algorithm>

#include "backend/host/checker/block_checker.h"

namespace cupola::host::checker {

template <class Visitor>
void BlockChecker::for_each_cell(const UnfinishedCopy& copy, const Visitor& visit) {
  Route& route = route_for(copy.site);
  if (copy.address < route.begin || copy.address + copy.size > route.end)
    find_route(route, copy.address, copy.size, Kind::write);
  if (route.chunk != nullptr)
    for_each_piece(route, copy.address, copy.size, [&](Page&, Cell& cell, const Piece&) { visit(cell); });
}

void BlockChecker::start_copy(backend::Address address, size_t size) {
  Thread& own = state();
  own.copies.push_back({address, size, site_at(block_.frame), own.copy_groups});
  const Stamp mark = stamp(own.copies.back().site, Kind::unfinished_copy);
  for_each_cell(own.copies.back(), [&](Cell& cell) { cell.others[1] = mark; });
}

void BlockChecker::await_copies(int groups_left) {
  Thread& own = state();
  const auto end =
      std::ranges::lower_bound(own.copies, own.copy_groups - groups_left, {}, &UnfinishedCopy::group);
  for (const UnfinishedCopy& copy : std::span(own.copies.begin(), end))
    for_each_cell(copy, [&](Cell& cell) { cell = {stamp(copy.site, Kind::write)}; });
  own.copies.erase(own.copies.begin(), end);
}

}  // namespace cupola::host::checker
