// What tiles and coalesced groups share: they are some lanes of one warp, ranked in order.
#pragma once

#include <cupola/host/groups/blocks.cuh>

namespace cooperative_groups {

class lane_group : public thread_group {
 public:
  unsigned thread_rank() const { return rank_; }
  unsigned num_threads() const { return size_; }
  unsigned size() const { return size_; }
  unsigned meta_group_rank() const { return place_; }
  unsigned meta_group_size() const { return siblings_; }

  template <class _Item>
  _Item shfl(_Item item, unsigned source) const {
    return from_rank(item, source % size());
  }
  template <class _Item>
  _Item shfl_up(_Item item, unsigned delta) const {
    return from_rank(item, thread_rank() - delta);
  }
  template <class _Item>
  _Item shfl_down(_Item item, unsigned delta) const {
    return from_rank(item, thread_rank() + delta);
  }

  int any(int predicate) const { return __any_sync(lanes_, predicate); }
  int all(int predicate) const { return __all_sync(lanes_, predicate); }
  unsigned ballot(int predicate) const { return ranks_of(__ballot_sync(lanes_, predicate)); }

  template <class _Item>
  unsigned match_any(_Item item) const {
    return ranks_of(__match_any_sync(lanes_, item));
  }
  template <class _Item>
  unsigned match_all(_Item item, int& all_match) const {
    return ranks_of(__match_all_sync(lanes_, item, &all_match));
  }

  // The rest is for this library's own use.

  // The item of each member that is running, by rank.
  template <class _Item>
  struct Gathered {
    _Item& operator[](unsigned member) { return *reinterpret_cast<_Item*>(bytes[member]); }

    alignas(_Item) unsigned char bytes[warpSize][sizeof(_Item)];
    unsigned members;
  };

  template <class _Item>
  Gathered<_Item> gather(const _Item& item) const {
    Gathered<_Item> gathered;
    exchange_words(item, [&](const cupola_host::Gathered& words, size_t start, size_t length) {
      gathered.members = 0;
      for (unsigned rest = words.lanes; rest != 0; rest &= rest - 1) {
        memcpy(gathered.bytes[gathered.members++] + start, &words.values[__builtin_ctz(rest)], length);
      }
    });
    return gathered;
  }

  unsigned lane_mask() const { return lanes_; }

  // Number `place` of the `siblings` groups that its parent was split into.
  lane_group(unsigned lanes, unsigned place, unsigned siblings)
      : thread_group(Scope::kWarp, __builtin_popcount(lanes & ((1U << cupola_host::lane()) - 1)),
                     __builtin_popcount(lanes), lanes),
        place_(place),
        siblings_(siblings) {}

  // This thread's tile, when `parent` is cut into runs of `members` ranks.
  static lane_group tile_of(const thread_group& parent, unsigned members) {
    const unsigned first = parent.rank_ % warpSize / members * members;
    const unsigned lanes = without_lowest(parent.lanes_, first);
    return {lanes ^ without_lowest(lanes, members), static_cast<unsigned>(parent.rank_ / members),
            static_cast<unsigned>((parent.size_ + members - 1) / members)};
  }

 protected:
  // A rank outside the group gives the caller's own item.
  template <class _Item>
  _Item from_rank(_Item item, unsigned source) const {
    const unsigned lane =
        source < size() ? __builtin_ctz(without_lowest(lanes_, source)) : cupola_host::lane();
    exchange_words(item, [&](const cupola_host::Gathered& words, size_t start, size_t length) {
      if (words.lanes >> lane & 1)
        memcpy(reinterpret_cast<char*>(&item) + start, &words.values[lane], length);
    });
    return item;
  }

 private:
  static unsigned without_lowest(unsigned lanes, unsigned how_many) {
    for (; how_many != 0; --how_many) lanes &= lanes - 1;
    return lanes;
  }

  unsigned ranks_of(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rest = lanes_, bit = 1; rest != 0; rest &= rest - 1, bit <<= 1) {
      if (lanes & rest & -rest) ranks |= bit;
    }
    return ranks;
  }

  // Lanes exchange eight bytes at a time.
  template <class _Item, class _Receive>
  void exchange_words(const _Item& item, _Receive receive) const {
    for (size_t start = 0; start < sizeof item; start += 8) {
      const size_t length = sizeof item - start < 8 ? sizeof item - start : 8;
      unsigned long long word = 0;
      memcpy(&word, reinterpret_cast<const char*>(&item) + start, length);
      receive(cupola_host::exchange(lanes_, word), start, length);
    }
  }

  unsigned place_;
  unsigned siblings_;
};

}  // namespace cooperative_groups
