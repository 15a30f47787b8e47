#ifndef CUPOLA_CPP_COMMUNICATOR_HPP
#define CUPOLA_CPP_COMMUNICATOR_HPP

#include <array>
#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

using CommunicatorId = std::array<unsigned char, CUPOLA_COMMUNICATOR_ID_SIZE>;

// An Array, a Buffer or a Slice, which it borrows, and the rank that it goes to or comes from.
struct Message {
  Message(const Array& array, int other) noexcept : memory(cupola_arg_array(array.get())), rank(other) {}
  template <class Memory, class = std::enable_if_t<!std::is_same_v<internal::Plain<Memory>, Array>>>
  Message(Memory&& slice, int other) : memory(cupola_arg_slice(internal::lower(slice))), rank(other) {}

  cupola_arg memory;
  int rank;
};

// One rank of several. communicator.h has the rules. A time-out of 0 is the default one.
class Communicator : public Handle<cupola_communicator, cupola_communicator_release> {
 public:
  using Handle::Handle;

  template <class MpiComm>
  static Communicator from_mpi(const Context& context, MpiComm communicator, double timeout_seconds = 0) {
    uint64_t handle = 0;
    if constexpr (std::is_pointer_v<MpiComm>) {
      handle = reinterpret_cast<uintptr_t>(communicator);
    } else {
      handle = static_cast<uint64_t>(communicator);
    }
    const cupola_communicator_options options = {sizeof options, timeout_seconds};
    return Communicator(
        internal::get<cupola_communicator>(cupola_communicator_from_mpi, context.get(), handle, &options));
  }

  static CommunicatorId create_id() {
    CommunicatorId id;
    check(cupola_communicator_create_id(id.data(), id.size()));
    return id;
  }

  static Communicator from_id(const Context& context, const CommunicatorId& id, int rank, int size,
                              double timeout_seconds = 0) {
    const cupola_communicator_options options = {sizeof options, timeout_seconds};
    return Communicator(internal::get<cupola_communicator>(cupola_communicator_from_id, context.get(),
                                                           id.data(), id.size(), rank, size, &options));
  }

  static std::vector<Communicator> create_all(const std::vector<Context>& contexts,
                                              double timeout_seconds = 0) {
    std::vector<cupola_context> raw(contexts.size());
    for (size_t i = 0; i < raw.size(); ++i) raw[i] = contexts[i].get();
    std::vector<cupola_communicator> made(raw.size());
    std::vector<Communicator> all(raw.size());
    const cupola_communicator_options options = {sizeof options, timeout_seconds};
    check(cupola_communicator_create_all(raw.data(), raw.size(), &options, made.data()));
    for (size_t i = 0; i < all.size(); ++i) all[i] = Communicator(made[i]);
    return all;
  }

  int rank() const { return info().rank; }
  int size() const { return info().size; }

  Array all_reduce(const Array& array, cupola_reduction reduction = CUPOLA_REDUCE_SUM) const {
    return over(cupola_array_all_reduce, array, reduction);
  }
  Array all_gather(const Array& array) const { return over(cupola_array_all_gather, array); }
  Array reduce_scatter(const Array& array, cupola_reduction reduction = CUPOLA_REDUCE_SUM) const {
    return over(cupola_array_reduce_scatter, array, reduction);
  }
  Array broadcast(const Array& array, int root = 0) const {
    return over(cupola_array_broadcast, array, root);
  }
  Array all_to_all(const Array& array) const { return over(cupola_array_all_to_all, array); }

  // The same from one Buffer or Slice to another.
  template <class To, class From>
  void all_reduce(const Stream& stream, To&& destination, From&& source,
                  cupola_reduction reduction = CUPOLA_REDUCE_SUM) const {
    between(cupola_all_reduce, stream, internal::lower(destination), internal::lower(source), reduction);
  }
  template <class To, class From>
  void all_gather(const Stream& stream, To&& destination, From&& source) const {
    between(cupola_all_gather, stream, internal::lower(destination), internal::lower(source));
  }
  template <class To, class From>
  void reduce_scatter(const Stream& stream, To&& destination, From&& source,
                      cupola_reduction reduction = CUPOLA_REDUCE_SUM) const {
    between(cupola_reduce_scatter, stream, internal::lower(destination), internal::lower(source), reduction);
  }
  template <class To, class From>
  void broadcast(const Stream& stream, To&& destination, From&& source, int root = 0) const {
    between(cupola_broadcast, stream, internal::lower(destination), internal::lower(source), root);
  }
  template <class To, class From>
  void all_to_all(const Stream& stream, To&& destination, From&& source) const {
    between(cupola_all_to_all, stream, internal::lower(destination), internal::lower(source));
  }

  void exchange(const Stream& stream, const std::vector<Message>& sends,
                const std::vector<Message>& receives) const {
    std::vector<cupola_arg> items;
    std::vector<int32_t> ranks;
    for (const std::vector<Message>* side : {&sends, &receives}) {
      for (const Message& message : *side) {
        items.push_back(message.memory);
        ranks.push_back(message.rank);
      }
    }
    check(cupola_exchange(stream.get(), get(), items.data(), ranks.data(), sends.size(),
                          items.data() + sends.size(), ranks.data() + sends.size(), receives.size()));
  }
  template <class Memory>
  void send(const Stream& stream, Memory&& source, int to) const {
    exchange(stream, {Message(source, to)}, {});
  }
  template <class Memory>
  void receive(const Stream& stream, Memory&& destination, int from) const {
    exchange(stream, {}, {Message(destination, from)});
  }

 private:
  cupola_communicator_info info() const {
    return internal::get_info<cupola_communicator_info>(cupola_communicator_get_info, get());
  }

  template <class Function, class... Args>
  Array over(Function function, const Array& array, Args... args) const {
    return {array.stream(),
            internal::get<cupola_array>(function, array.stream().get(), get(), array.get(), args...)};
  }

  template <class Function, class... Args>
  void between(Function function, const Stream& stream, const cupola_slice& destination,
               const cupola_slice& source, Args... args) const {
    check(function(stream.get(), get(), &destination, &source, args...));
  }
};

}  // namespace cpp
}  // namespace cupola

#endif
