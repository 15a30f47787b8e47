// What ranks do together, and what carries it out.
#pragma once

#include <cupola/array_math.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/immovable.h"
#include "types/type.h"

namespace cupola::backend {

class Event;
class Queue;
class Transport;

using Seconds = std::chrono::duration<double>;

struct Collective {
  enum class Kind : uint8_t { all_reduce, all_gather, reduce_scatter, broadcast, all_to_all, exchange };

  struct Message {
    bool is_send;
    int peer;
    cupola_type type;
    uint64_t count;
    uint64_t address;

    size_t bytes() const { return Type(type).bytes_for(count); }
  };

  Transport* transport = nullptr;
  Kind kind = Kind::exchange;
  cupola_reduction reduction = 0;
  int root = 0;
  cupola_type type = CUPOLA_U8;
  uint64_t count = 0;  // of one piece
  uint64_t destination = 0;
  uint64_t source = 0;
  std::vector<Message> messages;  // which are all that an exchange has

  const char* name() const;
  bool reduces() const { return kind == Kind::all_reduce || kind == Kind::reduce_scatter; }
  size_t piece_bytes() const { return Type(type).bytes_for(count); }
  // Whether that side has a piece for each rank, or only one.
  bool has_split_source() const { return kind == Kind::reduce_scatter || kind == Kind::all_to_all; }
  bool has_split_destination() const { return kind == Kind::all_gather || kind == Kind::all_to_all; }

  // A reduction sees a complex number as its two parts, and a bool as a byte.
  Type reduced_type() const { return Type(type == CUPOLA_BOOL ? CUPOLA_U8 : Type(type).part().storage()); }
  size_t reduced_count() const { return piece_bytes() / reduced_type().size(); }
};

// One rank's end of NCCL or MPI. It must outlive its queued collectives, which one thread at a time queues.
class Transport : Immovable, public std::enable_shared_from_this<Transport> {
 public:
  Transport(int rank, int size, Seconds timeout, std::unique_ptr<Event> end);
  virtual ~Transport();

  int rank() const { return rank_; }
  int size() const { return size_; }
  Seconds timeout() const { return timeout_; }

  // Fails if it could not run, before it is queued.
  virtual void check(const Collective& /*collective*/) {}
  // NCCL queues it on that stream. MPI is called when its turn has come, and runs it.
  virtual void run(const Collective& collective, void* native_stream) = 0;
  // The queue has just been given one of its collectives, perhaps in a graph.
  virtual void follow(Queue& queue);
  // Waits for all that are queued, so that a program's end drops none that other ranks need.
  void drain() noexcept;

 protected:
  Event& end() { return *end_; }

 private:
  const int rank_;
  const int size_;
  const Seconds timeout_;
  const std::unique_ptr<Event> end_;
};

// For a message: that `what` has waited so long for the other ranks.
std::string describe_timeout(std::string_view what, Seconds timeout);

}  // namespace cupola::backend
