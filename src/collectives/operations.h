// From a caller's arrays and slices to a collective that has been checked.
#pragma once

#include "array/launch/array.h"
#include "collectives/communicator.h"

namespace cupola::collectives {

using Kind = backend::Collective::Kind;

// Any but an exchange.
struct Request {
  Kind kind;
  cupola_reduction reduction = 0;
  int root = 0;
};

void run(Stream& stream, Communicator& communicator, const Request& request, const cupola_slice& destination,
         const cupola_slice& source);
std::shared_ptr<array::Array> run(Stream& stream, Communicator& communicator, const Request& request,
                                  const array::Array& source);

struct Item {
  bool is_send;
  int peer;
  std::variant<cupola_slice, const array::Array*> memory;
};

void exchange(Stream& stream, Communicator& communicator, std::span<const Item> items);

}  // namespace cupola::collectives
