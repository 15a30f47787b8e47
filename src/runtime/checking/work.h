// A command as the checking mode sees it: which bytes it may touch, and what to call them.
#pragma once

#include <cupola/arg.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/inspection.h"
#include "types/type.h"

namespace cupola {
class Buffer;
class Signature;
}  // namespace cupola

namespace cupola::checking {

struct Touch {
  std::shared_ptr<Buffer> buffer;
  uint64_t begin;  // in bytes
  uint64_t end;
  cupola_access access;
  std::string role;  // "argument 2", "the source"
  Type type{CUPOLA_U8};
};

struct Work {
  std::string name;
  std::vector<Touch> touches;
};

// Null outside the checking mode.
using WorkRef = std::shared_ptr<const Work>;

Touch touch_of(const cupola_slice& slice, cupola_access access, std::string role);

// `args` have been checked, and their arrays evaluated.
WorkRef launch_work(const Signature& signature, std::span<const cupola_arg> args);

// For the host's checker, with no `report` yet. `slices` are those among the parameters.
std::shared_ptr<backend::Inspection> inspection_of(const Signature& signature,
                                                   std::span<const std::byte> params,
                                                   std::span<const Touch> slices);

// Either slice may be null.
WorkRef transfer_work(const char* name, const cupola_slice* destination, const cupola_slice* source);

}  // namespace cupola::checking
