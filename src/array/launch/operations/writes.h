// The operations that write to memory which exists. Each runs at once, after whatever was waiting to read it.
#pragma once

#include "array/graph/elementwise.h"
#include "array/launch/session.h"

namespace cupola::array {

// An operand as the caller gave it.
// The last kind is a parameter of jit.
using Source = std::variant<const Array*, Input, const cupola_arg*>;
Input read(Session& session, Source source);

void assign(Session& session, const Array& target, const Source& value);
void assign_where(Session& session, const Array& target, const Array& mask, const Source& value);
void update(Session& session, const OpRef& op, const Array& target, const Source& operand);
struct PutOptions {
  bool are_alike_or_distinct = false;  // any indices that name one element have one value
  bool are_in_range = false;
};
void put(Session& session, const Array& target, int32_t axis, std::span<const Operand> indices,
         const Source& value, PutOptions options = {});

void require_writable(std::string_view operation, const Array& target);

// Under jit, a write may move an argument to other memory. This copies each back to the caller's.
void move_home(Session& session);

// A high order is evaluated as it goes, so that its pending work stays within bounds.
Operand repeated_diff(Session& session, Operand operand, int32_t axis, int64_t order,
                      const std::optional<Operand>& before, const std::optional<Operand>& after);

}  // namespace cupola::array
