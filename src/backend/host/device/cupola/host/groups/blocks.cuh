// Any group, and those made of whole blocks.
#pragma once

namespace cooperative_groups {

class thread_group {
 public:
  unsigned long long thread_rank() const { return rank_; }
  unsigned long long num_threads() const { return size_; }
  unsigned long long size() const { return size_; }

  void sync() const {
    if (scope_ == Scope::kWarp) return __syncwarp(lanes_);
    if (scope_ == Scope::kBlock) return __syncthreads();
    cupola_host::grid_barrier();
  }

 protected:
  enum class Scope { kWarp, kBlock, kGrid };

  thread_group(Scope scope, unsigned long long own_rank, unsigned long long members, unsigned lanes = ~0U)
      : scope_(scope), lanes_(lanes), rank_(own_rank), size_(members) {}

  Scope scope_;
  unsigned lanes_;  // the members in this thread's warp
  unsigned long long rank_;
  unsigned long long size_;

  friend class lane_group;
};

// A barrier in two halves, of which the second does all the waiting.
class split_barrier_group : public thread_group {
 public:
  struct arrival_token {};
  arrival_token barrier_arrive() const { return {}; }
  void barrier_wait(arrival_token&&) const { sync(); }

 protected:
  using thread_group::thread_group;
};

class thread_block : public split_barrier_group {
 public:
  static void sync() { __syncthreads(); }
  static unsigned thread_rank() { return cupola_host::thread_rank(); }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }

 private:
  thread_block() : split_barrier_group(Scope::kBlock, thread_rank(), num_threads()) {}
  friend thread_block this_thread_block();
};

inline thread_block this_thread_block() { return {}; }

class grid_group : public split_barrier_group {
 public:
  bool is_valid() const { return cupola_host::block->cooperative; }

  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
  }

  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }

 private:
  grid_group() : split_barrier_group(Scope::kGrid, thread_rank(), num_threads()) {}
  friend grid_group this_grid();
};

inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
