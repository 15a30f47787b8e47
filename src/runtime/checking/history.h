#pragma once

#include <deque>

#include "runtime/checking/order.h"
#include "runtime/checking/work.h"

namespace cupola::checking {

// The uses of one buffer that later ones could race with.
class History {
 public:
  // Fails if `touch` conflicts with a use that `order` is not after.
  void check(const Order& order, const Work& work, const Touch& touch) const;
  void add(const Moment& now, const Work& work, const Touch& touch);

 private:
  struct Use {
    Moment moment;
    uint64_t begin;
    uint64_t end;
    cupola_access access;
    std::string user;
  };

  std::deque<Use> uses_;
};

}  // namespace cupola::checking
