#pragma once

#include "runtime/buffer.h"
#include "runtime/checking/work.h"

namespace cupola::tuning {

// The memory that a launch may write: as the caller gave it, and as the first candidate left it.
class Outputs : Immovable {
 public:
  // `args` suit the signature, and their arrays have been evaluated.
  Outputs(Stream& stream, const Signature& signature, std::span<const cupola_arg> args, double tolerance);

  // Queues the copies that put the caller's contents back.
  void restore();
  // How the contents differ from those at the first call, if they do.
  std::optional<std::string> compare();

 private:
  struct Output {
    checking::Touch place;
    std::shared_ptr<Buffer> original;
    std::vector<std::byte> expected;
  };

  Stream& stream_;
  const double tolerance_;
  std::vector<Output> outputs_;
};

}  // namespace cupola::tuning
