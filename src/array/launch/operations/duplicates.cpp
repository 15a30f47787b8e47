#include "array/launch/operations/duplicates.h"

namespace cupola::array {
namespace {

// `table` has a place for each value that the keys can take.
Operand last_with_same_key(Session& session, const Operand& table, std::span<const Operand> keys) {
  const LastOfEach last(table, keys);
  session.write(last.clear);
  session.write(last.mark);
  return last.winners;
}

Operand stored(Session& session, Operand operand) {
  session.evaluate_part(operand.node);
  return operand;
}

}  // namespace

// Where the array is too large for a table, the elements' positions are compared a digit at a time. After
// each round, indices have the same winner if they agree in all the digits so far. So the next round's key is
// that winner with the next digit.
Operand last_of_each(Session& session, const Selection& selection, std::span<const Operand> indices) {
  constexpr int64_t kLeastRadix = 16;
  constexpr int64_t kSmallTable = int64_t{1} << 18;
  const int64_t count = count_of(selection.index_shape());
  const Type order(count <= UINT32_MAX ? CUPOLA_U32 : CUPOLA_U64);
  const Dims picked = selection.picked_shape();
  const int64_t places = std::max(kSmallTable, kLeastRadix * count);
  if (count_of(picked) <= places)
    return last_with_same_key(session, session.allocate(order, picked, true), indices);

  const Operand table = session.allocate(order, {places}, true);
  const Operand elements = stored(session, flat_positions(picked, indices));
  const auto refine = [&](Operand key) {
    // A key that is out of range marks no place, so a bad index wins over no other.
    key = apply(CUPOLA_OP_WHERE, apply(CUPOLA_OP_LESS, elements, Number(int64_t{0})), Number(places),
                std::move(key));
    return stored(session, cast(last_with_same_key(session, table, {&key, 1}), Type(CUPOLA_I64)));
  };
  Operand winners = refine(apply(CUPOLA_OP_REMAINDER, elements, Number(places)));
  const int64_t radix = places / count;
  for (__int128 unit = places; unit < count_of(picked); unit *= radix) {
    Operand higher = apply(CUPOLA_OP_FLOOR_DIVIDE, elements, Number(static_cast<int64_t>(unit)));
    winners = refine(apply(CUPOLA_OP_ADD, apply(CUPOLA_OP_MULTIPLY, winners, Number(radix)),
                           apply(CUPOLA_OP_REMAINDER, std::move(higher), Number(radix))));
  }
  return winners;
}

}  // namespace cupola::array
