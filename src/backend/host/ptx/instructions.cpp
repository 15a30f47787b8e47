#include "backend/host/ptx/instructions.h"

#include <algorithm>
#include <utility>

namespace cupola::host::ptx {
namespace {

constexpr Group kGroups[] = {
    {"BITS", "b16|b32|b64"},
    {"INT", "s16|s32|s64|u16|u32|u64"},
    {"BYTE", "s8|u8"},
    {"LONG", "s32|s64|u32|u64"},
    {"REAL", "f32|f64"},
    {"HALF", "f16|bf16"},
    {"HALVES", "f16x2|bf16x2"},
    {"QUARTERS", "e4m3x2|e5m2x2"},
    {"STORED", "b8|b16|b32|b64|s8|s16|s32|s64|u8|u16|u32|u64|f32|f64"},
    {"ROUND", "rn|rz|rm|rp"},
    {"WHOLE", "rni|rzi|rmi|rpi"},
    {"COMPARE", "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"SPACE", "global|shared|const|local"},
    {"VECTOR", "v2|v4"},
    {"ORDER", "relaxed|acquire|release|acq_rel"},
    {"SCOPE", "cta|cluster|gpu|sys"},
};

constexpr std::string_view kMultiplyAdd = "ptx::multiply_add<$T, $U, $V>($M, $a, $b, $c)";

// clang-format off
constexpr Instruction kInstructions[] = {
    // Moves and choices
    {"mov", "pred|BITS|INT|REAL", "K=K", "$a"},
    {"selp", "BITS|INT|REAL", "T=TTp", "$c ? $a : $b"},
    {"setp COMPARE ftz?", "BITS|INT|REAL|HALF", "pp=TT", "ptx::set_predicates($M, $a, $b)"},
    {"setp COMPARE and|or|xor ftz?", "BITS|INT|REAL|HALF", "pp=TTp", "ptx::set_predicates($M, $a, $b, $c)"},
    {"set COMPARE ftz?", "u32|s32 BITS|INT|REAL", "T=UU", "ptx::holds($M, $a, $b) ? -1 : 0"},
    {"set COMPARE ftz?", "f32 BITS|INT|REAL", "T=UU", "ptx::holds($M, $a, $b) ? 1 : 0"},
    {"slct", "BITS|INT|REAL s32|f32", "T=TTU", "$c >= 0 ? $a : $b"},

    // Integers
    {"add", "INT", "T=TT", "ptx::u64($a) + $b"},
    {"sub", "INT", "T=TT", "ptx::u64($a) - $b"},
    {"add sat", "s32", "T=TT", "ptx::clamped<$T>(ptx::s64($a) + $b)"},
    {"sub sat", "s32", "T=TT", "ptx::clamped<$T>(ptx::s64($a) - $b)"},
    {"mul lo|hi", "INT", "T=TT", "ptx::product($[hi], $a, $b)"},
    {"mul wide", "s16|s32|u16|u32", "W=TT", "ptx::u64($a) * $b"},
    {"mad lo|hi", "INT", "T=TTT", "ptx::u64(ptx::product($[hi], $a, $b)) + $c"},
    {"mad wide", "s16|s32|u16|u32", "W=TTW", "ptx::u64($a) * $b + $c"},
    {"mul24 lo|hi", "s32|u32", "T=TT", "ptx::product24($[hi], $a, $b)"},
    {"mad24 lo|hi", "s32|u32", "T=TTT", "ptx::product24($[hi], $a, $b) + $c"},
    {"div", "INT", "T=TT", "ptx::quotient($a, $b)"},
    {"rem", "INT", "T=TT", "ptx::u64($a) - ptx::u64(ptx::quotient($a, $b)) * $b"},
    {"sad", "INT", "T=TTT", "$a < $b ? ptx::u64($c) + $b - $a : ptx::u64($c) + $a - $b"},
    {"neg", "s16|s32|s64", "T=T", "-ptx::u64($a)"},
    {"abs", "s16|s32|s64", "T=T", "$a < 0 ? -ptx::u64($a) : $a"},
    {"min", "INT", "T=TT", "$a < $b ? $a : $b"},
    {"max", "INT", "T=TT", "$a < $b ? $b : $a"},
    {"dp4a", "s32|u32 s32|u32", "r=TUr", "ptx::dot_product(8, $a, $b, 0, $c)"},
    {"dp2a lo|hi", "s32|u32 s32|u32", "r=TUr", "ptx::dot_product(16, $a, $b, $[hi] ? 2 : 0, $c)"},

    // Carry chains
    {"add cc", "LONG", "T=TT", "ptx::carrying_sum(true, $a, $b, false)"},
    {"addc cc?", "LONG", "T=TT", "ptx::carrying_sum($[cc], $a, $b, ptx::carry())"},
    {"sub cc", "LONG", "T=TT", "ptx::carrying_sum<$T>(true, $a, ~$b, true)"},
    {"subc cc?", "LONG", "T=TT", "ptx::carrying_sum<$T>($[cc], $a, ~$b, ptx::carry())"},
    {"mad lo|hi cc", "LONG", "T=TTT", "ptx::carrying_sum(true, ptx::product($[hi], $a, $b), $c, false)"},
    {"madc lo|hi cc?", "LONG", "T=TTT", "ptx::carrying_sum($[cc], ptx::product($[hi], $a, $b), $c, ptx::carry())"},

    // Bits
    {"and", "pred|BITS", "T=TT", "$a & $b"},
    {"or", "pred|BITS", "T=TT", "$a | $b"},
    {"xor", "pred|BITS", "T=TT", "$a ^ $b"},
    {"not", "BITS", "T=T", "~$a"},
    {"not", "pred", "T=T", "!$a"},
    {"cnot", "BITS", "T=T", "$a == 0"},
    {"lop3", "b32", "T=TTTr", "ptx::look_up($a, $b, $c, $d)"},
    {"shl", "BITS", "T=Tr", "ptx::shifted_left($a, $b)"},
    {"shr", "BITS|INT", "T=Tr", "ptx::shifted_right($a, $b)"},
    {"shf l|r clamp|wrap", "b32", "T=TTr", "ptx::funnel_shift($[l], $[clamp], $a, $b, $c)"},
    {"popc", "b32|b64", "r=T", "__builtin_popcountll($a)"},
    {"clz", "b32|b64", "r=T", "8 * sizeof($T) - ptx::bit_width($a)"},
    {"brev", "b32|b64", "T=T", "::__brevll<>($a) >> (64 - 8 * sizeof($T))"},
    {"bfind shiftamt?", "LONG", "r=T", "ptx::find_top_bit($[shiftamt], $a)"},
    {"fns", "b32", "T=TTT", "::__fns<>($a, $b, $c)"},
    // A GPU takes the low 8 bits of a field's start and length, but all of them for a field of a 64-bit value.
    {"bfe", "s32|u32", "T=Trr", "ptx::extract_field($a, $b & 0xff, $c & 0xff)"},
    {"bfe", "s64|u64", "T=Trr", "ptx::extract_field($a, $b, $c)"},
    {"bfi", "b32", "T=TTrr", "ptx::insert_field($a, $b, $c & 0xff, $d & 0xff)"},
    {"bfi", "b64", "T=TTrr", "ptx::insert_field($a, $b, $c, $d)"},
    {"bmsk clamp", "b32", "T=TT", "ptx::insert_field(~0U, 0U, $a, $b)"},
    {"bmsk wrap", "b32", "T=TT", "ptx::insert_field(~0U, 0U, $a & 31, $b & 31)"},
    {"prmt", "b32", "T=TTT", "ptx::permute($a, $b, $c)"},
    // Each of these modes has four selectors, of which the low bits of c choose one.
    {"prmt f4e", "b32", "T=TTT", "ptx::permute($a, $b, 0x6543543243213210 >> $c % 4 * 16)"},
    {"prmt b4e", "b32", "T=TTT", "ptx::permute($a, $b, 0x0123701267015670 >> $c % 4 * 16)"},
    {"prmt rc8", "b32", "T=TTT", "ptx::permute($a, $b, 0x3333222211110000 >> $c % 4 * 16)"},
    {"prmt ecl", "b32", "T=TTT", "ptx::permute($a, $b, 0x3333322232113210 >> $c % 4 * 16)"},
    {"prmt ecr", "b32", "T=TTT", "ptx::permute($a, $b, 0x3210221011100000 >> $c % 4 * 16)"},
    {"prmt rc16", "b32", "T=TTT", "ptx::permute($a, $b, 0x3232101032321010 >> $c % 4 * 16)"},

    // Floats
    {"add ROUND? ftz? sat?", "REAL|HALF|HALVES", "T=TT", "ptx::apply<ptx::Add>($M, $a, $b)"},
    {"sub ROUND? ftz? sat?", "REAL|HALF|HALVES", "T=TT", "ptx::apply<ptx::Subtract>($M, $a, $b)"},
    {"mul ROUND? ftz? sat?", "REAL|HALF|HALVES", "T=TT", "ptx::apply<ptx::Multiply>($M, $a, $b)"},
    {"fma|mad ROUND ftz? sat?", "REAL", "T=TTT", "ptx::apply<ptx::Fma>($M, $a, $b, $c)"},
    {"fma rn ftz? sat|relu?", "HALF|HALVES", "T=TTT", "ptx::apply<ptx::NarrowFma>($M, $a, $b, $c)"},
    {"div ROUND|approx|full ftz?", "REAL", "T=TT", "ptx::apply<ptx::Divide>($M, $a, $b)"},
    {"rcp ROUND|approx ftz?", "REAL", "T=T", "ptx::apply<ptx::Divide>($M, $T(1), $a)"},
    {"sqrt ROUND|approx ftz?", "REAL", "T=T", "ptx::apply<ptx::Sqrt>($M, $a)"},
    {"rsqrt approx ftz?", "REAL", "T=T", "ptx::apply<ptx::Rsqrt>($M, $a)"},
    {"sin approx ftz?", "f32", "T=T", "ptx::apply<ptx::Sin>($M, $a)"},
    {"cos approx ftz?", "f32", "T=T", "ptx::apply<ptx::Cos>($M, $a)"},
    {"lg2 approx ftz?", "f32", "T=T", "ptx::apply<ptx::Log2>($M, $a)"},
    {"ex2 approx ftz?", "f32|HALF|HALVES", "T=T", "ptx::apply<ptx::Exp2>($M, $a)"},
    {"tanh approx", "f32|HALF|HALVES", "T=T", "ptx::apply<ptx::Tanh>($M, $a)"},
    {"neg ftz?", "REAL|HALF|HALVES", "T=T", "ptx::apply<ptx::Negate>($M, $a)"},
    {"abs ftz?", "REAL|HALF|HALVES", "T=T", "ptx::apply<ptx::Magnitude>($M, $a)"},
    {"min ftz? NaN?", "REAL|HALF|HALVES", "T=TT", "ptx::apply<ptx::Min>($M, $a, $b)"},
    {"max ftz? NaN?", "REAL|HALF|HALVES", "T=TT", "ptx::apply<ptx::Max>($M, $a, $b)"},
    {"copysign", "REAL", "T=TT", "__builtin_copysign($b, $a)"},
    {"testp finite", "REAL", "p=T", "__builtin_isfinite($a)"},
    {"testp infinite", "REAL", "p=T", "__builtin_isinf($a)"},
    {"testp number", "REAL", "p=T", "!__builtin_isnan($a)"},
    {"testp notanumber", "REAL", "p=T", "__builtin_isnan($a)"},
    {"testp normal", "REAL", "p=T", "__builtin_isnormal($a) || $a == 0"},
    {"testp subnormal", "REAL", "p=T", "__builtin_isfinite($a) && !__builtin_isnormal($a) && $a != 0"},

    // Conversions
    {"cvt", "BYTE|INT BYTE|INT", "T=U", "$a"},
    {"cvt sat", "BYTE|INT BYTE|INT", "T=U", "ptx::clamped<$T>($a)"},
    {"cvt WHOLE ftz? sat?", "BYTE|INT REAL|HALF", "T=U", "ptx::real_to_integer<$T>($M, $a)"},
    {"cvt ROUND ftz? sat?", "REAL|HALF BYTE|INT", "T=U", "ptx::integer_to_real<$T>($M, $a)"},
    {"cvt ROUND|WHOLE? ftz? sat|relu? satfinite?", "REAL|HALF REAL|HALF", "T=U", "ptx::real_to_real<$T>($M, $a)"},
    {"cvt rn|rz relu? satfinite?", "HALVES|QUARTERS f32", "T=UU", "ptx::pair_of<$T>($M, $b, $a)"},
    {"cvt rn relu? satfinite?", "f16x2|QUARTERS f16x2|QUARTERS", "T=U", "ptx::pair_of<$T>($M, $a.at(0), $a.at(1))"},
    {"cvt rna", "tf32 f32", "T=U", "ptx::nearest_tf32($a)"},

    // Memory
    {"cvta SPACE", "u64", "T=T", "ptx::u64(ptx::pointer_in($M, $a))"},
    {"cvta to SPACE", "u64", "T=T", "ptx::address_in($M, $a)"},
    {"isspacep SPACE", "", "p=l", "ptx::is_in($M, $a)"},
    {"ld|ldu weak|volatile? SPACE? ca|cg|cs|lu|cv? nc? VECTOR?", "STORED", "V=m", "ptx::load<$T, $N>($M, $a)"},
    {"st weak|volatile? SPACE? wb|cg|cs|wt? VECTOR?", "STORED", "mV", "ptx::store($M, $a, $b)"},
    {"ld relaxed|acquire SCOPE mmio? SPACE? VECTOR?", "STORED", "V=m", "ptx::atomic_load<$T, $N>($M, $a)"},
    {"st relaxed|release SCOPE mmio? SPACE? VECTOR?", "STORED", "mV", "ptx::atomic_store($M, $a, $b)"},
    {"atom add|min|max|inc|dec|and|or|xor|exch ORDER? SCOPE? SPACE?", "b32|b64|LONG", "T=mT", "ptx::atomic_integer($M, $a, $b)"},
    {"red add|min|max|inc|dec|and|or|xor ORDER? SCOPE? SPACE?", "b32|b64|LONG", "mT", "ptx::atomic_integer($M, $a, $b)"},
    {"atom add noftz? ORDER? SCOPE? SPACE? VECTOR?", "REAL|HALF|HALVES", "V=mV", "ptx::atomic_sum($M, $a, $b)"},
    {"red add noftz? ORDER? SCOPE? SPACE? VECTOR?", "REAL|HALF|HALVES", "mV", "ptx::atomic_sum($M, $a, $b)"},
    {"atom cas ORDER? SCOPE? SPACE?", "BITS", "T=mTT", "ptx::compare_and_swap($M, $a, $b, $c)"},
    {"prefetch|prefetchu global|local? L1|L2?", "", "m", "$a"},
    {"createpolicy fractional", "b64", "T=", "0"},
    {"createpolicy fractional", "b64", "T=f", "0"},

    // Asynchronous copies
    {"cp async ca|cg shared global", "", "sgr", "ptx::copy_async($a, $b, $c, $c)"},
    {"cp async ca|cg shared global", "", "sgrr", "ptx::copy_async($a, $b, $c, $d)"},
    {"cp async ca|cg shared global", "", "sgrp", "ptx::copy_async($a, $b, $c, $d ? 0 : $c)"},
    {"cp async commit_group", "", "", "ptx::commit_copies()"},
    {"cp async wait_group", "", "r", "ptx::await_copies($a)"},
    {"cp async wait_all", "", "", "ptx::commit_copies(), ptx::await_copies(0)"},
    {"cp async mbarrier arrive noinc? shared?", "b64", "m", "ptx::arrive_after_copies($[noinc], $a)"},
    {"cp async bulk shared global mbarrier::complete_tx::bytes", "", "sgrs", "ptx::copy_bulk($a, $b, $c, $d)"},

    // Barriers and fences
    {"bar|barrier cta? sync aligned?", "", "r", "::__syncthreads()"},
    {"bar|barrier cta? red popc aligned?", "u32", "T=rp", "::__syncthreads_count($b)"},
    {"bar|barrier cta? red and aligned?", "pred", "T=rp", "::__syncthreads_and($b)"},
    {"bar|barrier cta? red or aligned?", "pred", "T=rp", "::__syncthreads_or($b)"},
    {"bar|barrier cta? sync|arrive aligned?", "", "rr", "::cupola_host::part_barrier($a, $b, $[sync])"},
    {"bar|barrier cta? red popc aligned?", "u32", "T=rrp", "::cupola_host::part_barrier($a, $b, true, $c)"},
    {"bar|barrier cta? red and aligned?", "pred", "T=rrp", "::cupola_host::part_barrier($a, $b, true, !($c)) == 0"},
    {"bar|barrier cta? red or aligned?", "pred", "T=rrp", "::cupola_host::part_barrier($a, $b, true, $c) != 0"},
    {"griddepcontrol wait|launch_dependents", "", "", "0"},
    {"membar cta|gl|sys", "", "", "ptx::fence($M)"},
    {"fence sc|acq_rel|acquire|release? SCOPE", "", "", "ptx::fence($M)"},
    // All of the host's accesses take one path to memory, so these have nothing to order.
    {"fence proxy async|alias global|shared?", "", "", "0"},
    {"fence mbarrier_init release cluster", "", "", "0"},
    {"mbarrier init shared?", "b64", "mr", "ptx::initialize_barrier($a, $b)"},
    {"mbarrier inval shared?", "b64", "m", "ptx::peek($a)"},
    {"mbarrier arrive|arrive_drop release|relaxed? SCOPE? shared?", "b64", "T=m", "ptx::arrive($M, $[arrive_drop], $a, 1, 0)"},
    {"mbarrier arrive|arrive_drop noComplete? release|relaxed? SCOPE? shared?", "b64", "T=mr", "ptx::arrive($M, $[arrive_drop], $a, $b, 0)"},
    {"mbarrier arrive|arrive_drop expect_tx release|relaxed? SCOPE? shared?", "b64", "T=mr", "ptx::arrive($M, $[arrive_drop], $a, 1, $b)"},
    {"mbarrier expect_tx relaxed? SCOPE? shared?", "b64", "mr", "ptx::change_barrier($a, 0, 0, $b)"},
    {"mbarrier complete_tx relaxed? SCOPE? shared?", "b64", "mr", "ptx::change_barrier($a, 0, 0, -$b)"},
    {"mbarrier test_wait|try_wait parity? acquire|relaxed? SCOPE? shared?", "b64", "p=mT", "ptx::has_passed($a, $b)"},
    {"mbarrier try_wait parity? acquire|relaxed? SCOPE? shared?", "b64", "p=mTr", "ptx::has_passed($a, $b)"},
    {"mbarrier pending_count", "b64", "r=T", "ptx::from_bits<ptx::Barrier>($a).pending"},

    // Warps
    {"bar warp sync", "", "r", "::__syncwarp($a)"},
    {"activemask", "b32", "T=", "::cupola_host::converge(~$#U)"},
    {"shfl sync up|down|bfly|idx", "b32", "Tp=Trrr", "ptx::shuffle($M, $a, $b, $c, $d)"},
    {"vote sync all", "pred", "T=pr", "::__all_sync<>($b, $a)"},
    {"vote sync any", "pred", "T=pr", "::__any_sync<>($b, $a)"},
    {"vote sync uni", "pred", "T=pr", "::__uni_sync<>($b, $a)"},
    {"vote sync ballot", "b32", "T=pr", "::__ballot_sync<>($b, $a)"},
    {"match any sync", "b32|b64", "r=Tr", "::cupola_host::match_any($b, $a)"},
    {"match all sync", "b32|b64", "rp=Tr", "ptx::match_all($b, $a)"},
    {"redux sync add|min|max|and|or|xor", "b32|s32|u32", "T=Tr", "ptx::reduce($M, $a, $b)"},
    {"elect sync", "", "rp=r", "ptx::elect($a)"},

    // Tensor cores
    {"ldmatrix sync aligned m8n8 x1 trans? shared?", "b16", "1=m", "ptx::load_tiles<1>($[trans], $a)"},
    {"ldmatrix sync aligned m8n8 x2 trans? shared?", "b16", "2=m", "ptx::load_tiles<2>($[trans], $a)"},
    {"ldmatrix sync aligned m8n8 x4 trans? shared?", "b16", "4=m", "ptx::load_tiles<4>($[trans], $a)"},
    {"stmatrix sync aligned m8n8 x1 trans? shared?", "b16", "m1", "ptx::store_tiles($[trans], $a, $b)"},
    {"stmatrix sync aligned m8n8 x2 trans? shared?", "b16", "m2", "ptx::store_tiles($[trans], $a, $b)"},
    {"stmatrix sync aligned m8n8 x4 trans? shared?", "b16", "m4", "ptx::store_tiles($[trans], $a, $b)"},
    {"movmatrix sync aligned m8n8 trans", "b16", "r=r", "ptx::transposed($a)"},
    {"mma sync aligned row col m16n8k8", "f16 f16 f16 f16", "2=212", kMultiplyAdd},
    {"mma sync aligned row col m16n8k16", "f16 f16 f16 f16", "2=422", kMultiplyAdd},
    {"mma sync aligned row col m16n8k8", "f32 HALF HALF f32", "4=214", kMultiplyAdd},
    {"mma sync aligned row col m16n8k16", "f32 HALF HALF f32", "4=424", kMultiplyAdd},
    {"mma sync aligned row col m16n8k4", "f32 tf32 tf32 f32", "4=214", kMultiplyAdd},
    {"mma sync aligned row col m16n8k8", "f32 tf32 tf32 f32", "4=424", kMultiplyAdd},
    {"mma sync aligned row col m16n8k32", "f32 e4m3|e5m2 e4m3|e5m2 f32", "4=424", kMultiplyAdd},
    {"mma sync aligned row col m8n8k4", "f64 f64 f64 f64", "2=112", kMultiplyAdd},
    {"mma sync aligned row col m8n8k16 satfinite?", "s32 BYTE BYTE s32", "2=112", kMultiplyAdd},
    {"mma sync aligned row col m16n8k16 satfinite?", "s32 BYTE BYTE s32", "4=214", kMultiplyAdd},
    {"mma sync aligned row col m16n8k32 satfinite?", "s32 BYTE BYTE s32", "4=424", kMultiplyAdd},

    // Control
    {"bra uni?", "", "L", "goto $a"},
    {"nanosleep", "u32", "T", "::__nanosleep($a)"},
    {"trap", "", "", "::__trap()"},
    {"brkpt", "", "", "::__brkpt()"},
};

constexpr std::pair<std::string_view, std::string_view> kSpecialRegisters[] = {
    {"%tid.x", "::threadIdx.x"}, {"%tid.y", "::threadIdx.y"}, {"%tid.z", "::threadIdx.z"},
    {"%ntid.x", "::blockDim.x"}, {"%ntid.y", "::blockDim.y"}, {"%ntid.z", "::blockDim.z"},
    {"%ctaid.x", "::blockIdx.x"}, {"%ctaid.y", "::blockIdx.y"}, {"%ctaid.z", "::blockIdx.z"},
    {"%nctaid.x", "::gridDim.x"}, {"%nctaid.y", "::gridDim.y"}, {"%nctaid.z", "::gridDim.z"},
    {"WARP_SZ", "32"},
    {"%laneid", "::cupola_host::lane()"},
    {"%warpid", "::cupola_host::thread_rank() / 32"},
    {"%nwarpid", "64"},
    {"%lanemask_eq", "1U << ::cupola_host::lane()"},
    {"%lanemask_lt", "~(~0U << ::cupola_host::lane())"},
    {"%lanemask_le", "~(~1U << ::cupola_host::lane())"},
    {"%lanemask_ge", "~0U << ::cupola_host::lane()"},
    {"%lanemask_gt", "~1U << ::cupola_host::lane()"},
    {"%clock", "::clock64() & ~0U"}, {"%clock_hi", "::clock64() >> 32"}, {"%clock64", "::clock64()"},
    {"%globaltimer_lo", "::clock64() & ~0U"}, {"%globaltimer_hi", "::clock64() >> 32"}, {"%globaltimer", "::clock64()"},
    {"%dynamic_smem_size", "::cupola_host::block->dynamic_shared_bytes"},
};
// clang-format on

}  // namespace

std::span<const Instruction> instructions() { return kInstructions; }
std::span<const Group> groups() { return kGroups; }

std::string_view special_register(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kSpecialRegisters, [&](const auto& row) { return row.first == name; });
  return found != std::end(kSpecialRegisters) ? found->second : "";
}

}  // namespace cupola::host::ptx
