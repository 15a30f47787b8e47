// The host enforces an H100's limits, so that a launch that passes here is no surprise there.
#pragma once

#include <cstddef>

namespace cupola::host {

constexpr int kComputeCapability = 90;
constexpr unsigned kWarpSize = 32;
constexpr unsigned kMaxThreadsPerBlock = 1024;
constexpr unsigned kNumberedBarriers = 16;
constexpr size_t kMaxSharedBytes = size_t{227} << 10;
constexpr size_t kMaxStaticSharedBytes = size_t{48} << 10;
constexpr size_t kMaxConstantBytes = size_t{64} << 10;
constexpr size_t kMaxLocalBytes = size_t{512} << 10;

// In a checked module, this many bytes after a __shared__ array belong to nothing.
constexpr size_t kSharedArrayGap = size_t{4} << 10;

// Each block of a cooperative launch takes an OS thread. A machine with fewer cores still runs this many.
constexpr size_t kMinResidentBlocks = 32;

}  // namespace cupola::host
