// Inline PTX that reaches memory, or other threads.
#include "ptx.cuh"

__device__ __align__(16) u32 words[3][64][4];
__constant__ u32 constants[2] = {11, 12};
__device__ u32 counters[3][8];
extern __shared__ __align__(16) u32 dynamic[];

__device__ u32 shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }
__device__ u32 own_warp() {
  return own_rank() / 32 == block_size() / 32 ? (1U << block_size() % 32) - 1 : ~0U;
}
#define RUN(text, ...) asm volatile(text ";" ::__VA_ARGS__ : "memory")

__global__ void loads_and_stores() {
  __shared__ __align__(16) u32 tile[64][2];
  const u32 rank = own_rank(), next = (rank + 1) % block_size();
  u32* const own = words[blockIdx.x][rank];
  RUN("st.global.v4.u32 [%0], {%1, 0x80ff, 3, 4}", "l"(own), "r"(rank));
  CHECK(own[0] == rank && own[1] == 0x80ff && own[3] == 4);
  u32 first, last;
  asm volatile("ld.global.L1::no_allocate.L2::128B.v4.u32 {%0, _, _, %1}, [%2];"
               : "=r"(first), "=r"(last)
               : "l"(own)
               : "memory");
  CHECK(first == rank && last == 4);
  CHECK(R("ld.s8 %0, [%1 + 4]", "l"(own)) == ~0U &&
        R("ld.global.cg.u8 %0, [%1+%2]", "l"(own), "n"(5)) == 0x80);
  CHECK(L("ld.volatile.global.u64 %0, [%1+-8]", "l"(own + 4)) == (4ULL << 32 | 3));
  RUN("st.wt.u8 [%0 + 9], %1", "l"(own), "r"(0x1ab));
  RUN("st.volatile.f32 [%0 + 12], %1", "l"(own), "f"(1.f));
  CHECK(own[2] == 0xab03 && own[3] == 0x3f800000);
  RUN("prefetch.global.L2 [%0]", "l"(own));
  const u64 policy = L("createpolicy.fractional.L2::evict_last.b64 %0, 1.0");
  CHECK(R("ld.global.L2::cache_hint.u32 %0, [%1], %2", "l"(own), "l"(policy)) == rank);

  RUN("st.shared.v2.u32 [%0], {%1, %2}", "r"(shared_address(tile) + 8 * rank), "r"(rank), "r"(~rank));
  RUN("st.shared::cta.u32 [%0], %1", "r"(shared_address(dynamic) + 4 * rank), "r"(rank + 100));
  RUN("bar.sync 0");
  CHECK(tile[next][1] == ~next && dynamic[next] == next + 100);
  CHECK(R("ld.shared.u32 %0, [%1]", "r"(shared_address(tile[next]))) == next);
  CHECK(__cvta_shared_to_generic(shared_address(dynamic + 1)) == dynamic + 1 &&
        shared_address(tile) % 16 == 0);
  CHECK(u32(L("cvta.to.shared.u64 %0, %1", "l"(tile))) == shared_address(tile));
  CHECK(L("cvta.shared.u64 %0, %1", "l"(u64(shared_address(tile)))) == u64(tile));
  CHECK(R("ld.const.u32 %0, [%1 + 4]", "r"(u32(__cvta_generic_to_constant(constants)))) == 12);
  u32 local[2] = {rank, 5};
  CHECK(R("ld.local.u32 %0, [%1]", "l"(__cvta_generic_to_local(local + rank % 2))) == (rank % 2 ? 5 : rank));
  CHECK(P("isspacep.shared p, %1", "l"(tile)) && P("isspacep.global p, %1", "l"(own)) &&
        !P("isspacep.local p, %1", "l"(own)));
}

// The first warp fills a box for the second, which gives it back when it has read it.
__global__ void numbered_barriers() {
  __shared__ u32 box[32];
  const u32 rank = own_rank();
  for (u32 round = 0; round < 3; ++round) {
    if (rank < 32) {
      box[rank] = round * 100 + rank;
      RUN("bar.arrive 1, 64");
      RUN("barrier.sync 2, %0", "r"(64));
    } else {
      RUN("bar.sync 1, 64");
      CHECK(box[63 - rank] == round * 100 + 63 - rank);
      RUN("bar.arrive 2, 64");
    }
  }
  if (rank >= 32) return;
  u32 odd;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 3, 32, p; }"
               : "=r"(odd)
               : "r"(rank % 2));
  CHECK(odd == 16);
}

__global__ void atomics() {
  __shared__ u32 cells[6], message, flag;
  __shared__ float sum;
  const u32 rank = own_rank(), size = block_size(), base = shared_address(cells);
  u32* const own = counters[blockIdx.x];
  if (rank < 6) cells[rank] = own[rank] = 0;
  if (rank == 0) sum = flag = 0;
  RUN("barrier.sync.aligned 0");
  CHECK(R("atom.global.add.u32 %0, [%1], 2", "l"(own)) < 2 * size);
  RUN("red.relaxed.gpu.global.min.s32 [%0 + 4], %1", "l"(own), "r"(-int(rank)));
  RUN("red.shared.max.u32 [%0], %1", "r"(base), "r"(rank));
  RUN("red.shared.inc.u32 [%0 + 4], 6", "r"(base));
  RUN("red.shared.dec.u32 [%0 + 8], 99", "r"(base));
  RUN("red.cta.shared.xor.b32 [%0 + 12], 1", "r"(base));
  RUN("red.add.f32 [%0], 0.5", "l"(&sum));
  const bool has_won =
      R("atom.acq_rel.cta.shared.cas.b32 %0, [%1 + 16], 0, %2", "r"(base), "r"(rank + 1)) == 0;
  CHECK(R("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 0, p; } add.u32 %0, %0, 0",
          "r"(u32(has_won))) == 1);
  CHECK(own[0] == 2 * size && own[1] == 1 - size && cells[0] == size - 1 && cells[1] == size % 7);
  CHECK(cells[2] == 100 - size && cells[3] == size % 2 && has_won == (cells[4] == rank + 1) &&
        sum == size / 2.f);
  CHECK(P("setp.eq.u32 q, %1, 3; bar.red.or.pred p, 0, q", "r"(rank)));
  CHECK(!P("setp.ne.u32 q, %1, 3; bar.red.and.pred p, 0, q", "r"(rank)));

  // The first thread waits for the last.
  if (rank == size - 1) {
    CHECK(R("atom.exch.b32 %0, [%1], 0x40003c00", "l"(own)) == 2 * size);
    CHECK(R("atom.add.noftz.f16x2 %0, [%1], %2", "l"(own), "r"(0x3c003c00)) == 0x40003c00 &&
          own[0] == 0x42004000);
    message = 42;
    RUN("fence.acq_rel.gpu; membar.cta; fence.sc.sys");
    RUN("st.release.cta.u32 [%0], 1", "l"(&flag));
  } else if (rank == 0) {
    while (R("ld.acquire.cta.u32 %0, [%1]", "l"(&flag)) == 0) continue;
    CHECK(message == 42);
  }
}

__global__ void warps() {
  const u32 lane = own_rank() % 32, mask = own_warp(), size = __popc(mask);
#define LANE "r"(lane), "r"(mask)
  CHECK(R("shfl.sync.idx.b32 %0, %1, 2, 31, %2", LANE) == 2);
  CHECK(R("shfl.sync.idx.b32 %0, %1, 8, 0x181f, %2", LANE) == lane / 8 * 8);
  CHECK(R("shfl.sync.up.b32 %0, %1, 3, 0x1800, %2", LANE) == (lane % 8 >= 3 ? lane - 3 : lane));
  CHECK(P("shfl.sync.up.b32 %0|p, %1, 3, 0, %2", LANE) == (lane >= 3));
  CHECK(R("shfl.sync.down.b32 %0, %1, 2, %3, %2", LANE, "r"(size - 1)) ==
        (lane + 2 < size ? lane + 2 : lane));
  CHECK(R("shfl.sync.bfly.b32 %0, %1, 1, %3, %2", LANE, "r"(size - 1)) ==
        ((lane ^ 1) < size ? lane ^ 1 : lane));
  const u32 ballot =
      RESULT_OF(u32, "=r", "{ .reg .pred p; setp.lt.u32 p, %1, 5; vote.sync.ballot.b32 %0, !p, %2; }", LANE);
  CHECK(ballot == (mask & ~31));
  CHECK(P("setp.eq.u32 q, %1, 5; vote.sync.any.pred p, q, %2", LANE));
  CHECK(!P("setp.ne.u32 q, %1, 5; vote.sync.all.pred p, q, %2", LANE));
  CHECK(P("setp.eq.u32 q, %1, 99; vote.sync.uni.pred p, q, %2", LANE));
  CHECK(R("match.any.sync.b32 %0, %1, %2", "r"(lane % 2), "r"(mask)) == (0x55555555U << lane % 2 & mask));
  CHECK(R("match.all.sync.b64 %0, %1, %2", "l"(7ULL), "r"(mask)) == mask);
  CHECK(!P("match.all.sync.b32 %0|p, %1, %2", LANE));
  CHECK(R("redux.sync.add.u32 %0, %1, %2", LANE) == size * (size - 1) / 2);
  CHECK(R("redux.sync.min.s32 %0, %1, %2", "r"(lane - 1), "r"(mask)) == ~0U);
  CHECK(R("redux.sync.or.b32 %0, %1, %2", "r"(1U << lane), "r"(mask)) == mask);
  CHECK(__popc(__ballot_sync(mask, P("elect.sync _|p, %2", LANE))) == 1);
  RUN("bar.warp.sync %0", "r"(mask));
  const u32 active = R("activemask.b32 %0");
  CHECK((active >> lane & 1) == 1 && (active & ~mask) == 0);
}

__global__ void copies() {
  __shared__ __align__(16) u32 tile[4][64][4];
  const u32 rank = own_rank(), next = (rank + 1) % block_size();
  u32* const own = words[blockIdx.x][rank];
  for (u32 i = 0; i < 4; ++i) own[i] = 0x01010101 * (rank + i), tile[2][rank][i] = tile[3][rank][i] = 9;
  __threadfence();
  RUN("cp.async.cg.shared.global.L2::128B [%0], [%1], 16", "r"(shared_address(tile[0][rank])), "l"(own));
  RUN("cp.async.commit_group");
  RUN("cp.async.ca.shared.global [%0], [%1 + 8], %2", "r"(shared_address(tile[1][rank])), "l"(own), "n"(8));
  RUN("cp.async.ca.shared.global [%0], [%1], 16, %2", "r"(shared_address(tile[2][rank])), "l"(own), "r"(6));
  RUN("cp.async.commit_group");
  RUN("cp.async.wait_group 1");
  __syncthreads();
  CHECK(tile[0][next][3] == 0x01010101 * (next + 3));
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 4, p; }" ::"r"(
                   shared_address(tile[3][rank])),
               "l"(own), "r"(rank % 2)
               : "memory");
  RUN("cp.async.wait_all");
  CHECK(tile[1][rank][1] == own[3]);
  CHECK(tile[2][rank][0] == own[0] && tile[2][rank][1] == (own[1] & 0xffff) && tile[2][rank][3] == 0);
  CHECK(tile[3][rank][0] == (rank % 2 ? own[0] : 0) && tile[3][rank][1] == 9);
}

__device__ void wait_for_parity(u32 barrier, u32 parity) {
  asm volatile(
      "{ .reg .pred p; retry: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra retry; }" ::"r"(
          barrier),
      "r"(parity)
      : "memory");
}

__global__ void mbarriers() {
  __shared__ u64 barriers[2];
  __shared__ __align__(16) u32 tile[2][64], bulk[8];
  const u32 rank = own_rank(), size = block_size(), next = (rank + 1) % size;
  const u32 all = shared_address(barriers), one = all + 8;
  u32* const source = words[blockIdx.x][0];
  source[rank] = rank * 3;
  if (rank == 0)
    RUN("mbarrier.init.shared.b64 [%0], %1; mbarrier.init.b64 [%2], 3", "r"(all), "r"(size),
        "l"(barriers + 1));
  __threadfence();
  RUN("fence.mbarrier_init.release.cluster; fence.proxy.async");
  __syncthreads();

  tile[0][rank] = rank;
  const u64 token = L("mbarrier.arrive.shared.b64 %0, [%1]", "r"(all));
  while (!P("mbarrier.test_wait.shared.b64 p, [%1], %2", "r"(all), "l"(token))) continue;
  CHECK(tile[0][next] == next);

  RUN("cp.async.ca.shared.global [%0], [%1], 4", "r"(shared_address(tile[1] + rank)), "l"(source + rank));
  if (rank % 2) {
    RUN("cp.async.mbarrier.arrive.noinc.shared.b64 [%0]", "r"(all));
  } else {
    RUN("cp.async.mbarrier.arrive.shared.b64 [%0]; mbarrier.arrive.shared.b64 _, [%0]", "r"(all));
  }
  wait_for_parity(all, 1);
  CHECK(tile[1][next] == next * 3);

  if (rank == size - 1) {
    const u64 state = L("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 1", "r"(one));
    CHECK(R("mbarrier.pending_count.b64 %0, %1", "l"(state)) == 3);
    RUN("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], 20", "r"(one));
    RUN("mbarrier.arrive_drop.shared.b64 _, [%0]", "r"(one));
    RUN("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 16", "r"(one));
    RUN("mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%0], 4", "r"(one));
    CHECK(!P("mbarrier.try_wait.shared.b64 p, [%1], %2, 10", "r"(one), "l"(state)));
    RUN("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 32, [%2]",
        "r"(shared_address(bulk)), "l"(source), "r"(one));
  }
  wait_for_parity(one, 0);
  CHECK(bulk[7] == 21);
  __syncthreads();
  if (rank < 2) RUN("mbarrier.arrive.shared.b64 _, [%0]", "r"(one));  // one has dropped out
  wait_for_parity(one, 1);
  __syncthreads();
  if (rank == 0) RUN("mbarrier.inval.shared.b64 [%0]", "r"(one));
}
