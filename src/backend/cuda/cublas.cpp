#include "backend/cuda/cublas.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "backend/cuda/cublas_api.h"
#include "backend/cuda/math_library.h"
#include "base/callback_pause.h"
#include "base/error.h"
#include "base/log.h"
#include "types/type.h"

namespace cupola::cuda {
namespace {

using backend::Gemm;
using backend::LibraryCall;

constexpr size_t kMaxRecipes = 1024;

// cuBLASLt assumes 256 unless it is told.
int64_t alignment_of(backend::Address address, int64_t leading, int64_t batch_stride, cupola_type type) {
  const uint64_t bits = address | static_cast<uint64_t>(leading | batch_stride) * Type(type).size() | 256;
  return static_cast<int64_t>(bits & -bits);
}

void check(int status) {
  if (status == kCublasOutOfMemory) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "cuBLASLt ran out of memory");
  if (status != 0) fail(CUPOLA_ERROR_DRIVER, "cuBLASLt failed with cublasStatus_t ", status);
}

}  // namespace

// cuBLASLt's matrices are column-major, so it is asked for the transposed product: its A is `rhs`.
class Cublas::Library : Immovable {
 public:
  explicit Library(const std::string& path) : file_(path) {
    file_.keep_loaded();
#define CUPOLA_CUBLAS_RESOLVE(member, symbol, params) file_.resolve(member##_, #symbol);
    CUPOLA_CUBLAS_ENTRY_POINTS(CUPOLA_CUBLAS_RESOLVE)
#undef CUPOLA_CUBLAS_RESOLVE
    check(create_(&handle_));
  }

  void multiply(const Gemm& gemm, const LibraryCall& call, StreamHandle stream) {
    using backend::pointer_to;
    const Recipe& recipe = recipe_for(gemm, call);
    const bool adds_matrix = gemm.addend && !has_bias(gemm);
    if (has_bias(gemm)) set(set_operation_, recipe.operation, kCublasBiasPointer, call.inputs[2]);
    // Each is followed by an imaginary part of 0, which only a complex product reads.
    const std::array<double, 4> doubles = {call.scalars[0], 0, adds_matrix ? call.scalars[1] : 0, 0};
    const std::array<float, 4> floats = {static_cast<float>(doubles[0]), 0, static_cast<float>(doubles[2]),
                                         0};
    const auto scale = [&](size_t index) -> const void* {
      if (is_wide(gemm)) return &doubles.at(2 * index);
      return &floats.at(2 * index);
    };
    check(multiply_(handle_, recipe.operation.get(), scale(0), pointer_to(call.inputs[1]), recipe.a.get(),
                    pointer_to(call.inputs[0]), recipe.b.get(), scale(1),
                    pointer_to(adds_matrix ? call.inputs[2] : call.outputs[0]), recipe.addend_layout(),
                    pointer_to(call.outputs[0]), recipe.out.get(), &recipe.algorithm,
                    pointer_to(call.workspace), call.workspace_size, stream));
  }

 private:
  using Owned = std::unique_ptr<void, int (*)(void*)>;
  using Alignments = std::array<int64_t, 4>;  // of A, B, C and D

  struct Recipe {
    // To work in place, cuBLASLt must get one descriptor for both.
    void* addend_layout() const { return addend ? addend->get() : out.get(); }

    Owned operation, a, b, out;
    std::optional<Owned> addend;
    CublasAlgorithm algorithm;
  };

  static bool is_wide(const Gemm& gemm) { return Type(gemm.type).part().id() == CUPOLA_F64; }
  static bool has_bias(const Gemm& gemm) { return gemm.addend && gemm.addend->leading == 0; }

  template <class Create, class... Args>
  static Owned make(Create create, int (*destroy)(void*), Args... args) {
    void* object = nullptr;
    check(create(&object, args...));
    return {object, destroy};
  }

  template <class Value>
  static void set(int (*setter)(void*, int, const void*, size_t), const Owned& object, int attribute,
                  Value value) {
    check(setter(object.get(), attribute, &value, sizeof value));
  }

  Owned layout(const Gemm& gemm, const Gemm::Matrix& factor, int64_t rows, int64_t columns) const {
    if (factor.transposed) std::swap(rows, columns);
    Owned made = make(create_layout_, destroy_layout_, *data_type(gemm.type), columns, rows, factor.leading);
    if (gemm.batches > 1) {
      set(set_layout_, made, kCublasBatchCount, static_cast<int32_t>(gemm.batches));
      set(set_layout_, made, kCublasBatchStride, factor.batch_stride);
    }
    return made;
  }

  Recipe make_recipe(const Gemm& gemm, const Alignments& alignments, size_t workspace_size) const {
    Recipe recipe{
        make(create_operation_, destroy_operation_, is_wide(gemm) ? kCublasComputeF64 : kCublasComputeF32,
             Type(gemm.type).size() < sizeof(float) ? kCublasF32 : *data_type(gemm.type)),
        layout(gemm, gemm.rhs, gemm.depth, gemm.columns), layout(gemm, gemm.lhs, gemm.rows, gemm.depth),
        layout(gemm, gemm.out, gemm.rows, gemm.columns)};
    if (gemm.addend && !has_bias(gemm) && gemm.addend != gemm.out)
      recipe.addend = layout(gemm, *gemm.addend, gemm.rows, gemm.columns);
    if (const int epilogue = (has_bias(gemm) ? kCublasBias : 0) | (gemm.rectifies ? kCublasRelu : 0))
      set(set_operation_, recipe.operation, kCublasEpilogue, epilogue);
    if (gemm.rhs.transposed) set(set_operation_, recipe.operation, kCublasTransposeA, kCublasTransposed);
    if (gemm.lhs.transposed) set(set_operation_, recipe.operation, kCublasTransposeB, kCublasTransposed);

    const Owned preference = make(create_preference_, destroy_preference_);
    set(set_preference_, preference, kCublasMaxWorkspace, uint64_t{workspace_size});
    // Partial sums in a narrow output's type would lose accuracy. In any other, they gain only where the
    // output is so thin that the sum must be split, and elsewhere lead the library to slower kernels.
    constexpr int64_t kThin = 32;
    const bool may_add_in_place =
        Type(gemm.type).size() >= sizeof(float) && std::min(gemm.rows, gemm.columns) <= kThin;
    set(set_preference_, preference, kCublasReductions,
        may_add_in_place ? kCublasReduceInAnyWay : kCublasReduceInComputeType);
    for (const auto& [attribute, alignment] : {std::pair(kCublasAlignmentA, alignments[0]),
                                               {kCublasAlignmentB, alignments[1]},
                                               {kCublasAlignmentC, alignments[2]},
                                               {kCublasAlignmentD, alignments[3]}}) {
      set(set_preference_, preference, attribute, static_cast<uint32_t>(alignment));
    }

    CublasHeuristic best{};
    int found = 0;
    check(choose_(handle_, recipe.operation.get(), recipe.a.get(), recipe.b.get(), recipe.addend_layout(),
                  recipe.out.get(), preference.get(), 1, &best, &found));
    if (found == 0)
      fail(CUPOLA_ERROR_UNSUPPORTED, "cuBLASLt has no algorithm for this product; set CUPOLA_CUBLASLT=none");
    recipe.algorithm = best.algorithm;
    return recipe;
  }

  const Recipe& recipe_for(const Gemm& gemm, const LibraryCall& call) {
    std::vector<int64_t> key = {gemm.type,      gemm.batches,
                                gemm.rows,      gemm.columns,
                                gemm.depth,     static_cast<int64_t>(call.workspace_size),
                                gemm.rectifies, gemm.addend.has_value()};
    const std::array addresses = {call.inputs[1], call.inputs[0],
                                  gemm.addend ? call.inputs[2] : call.outputs[0], call.outputs[0]};
    Alignments alignments{};
    for (size_t i = 0;
         const Gemm::Matrix& each : {gemm.rhs, gemm.lhs, gemm.addend.value_or(gemm.out), gemm.out}) {
      alignments.at(i) = alignment_of(addresses.at(i), each.leading, each.batch_stride, gemm.type);
      key.insert(key.end(), {each.leading, each.batch_stride, each.transposed, alignments.at(i++)});
    }
    // A bias is read as the result is written, and the result stands in for C.
    if (has_bias(gemm)) alignments[2] = alignments[3] = std::min(alignments[2], alignments[3]);
    if (const auto known = recipes_.find(key); known != recipes_.end()) return known->second;
    if (recipes_.size() == kMaxRecipes) recipes_.clear();
    return recipes_.emplace(std::move(key), make_recipe(gemm, alignments, call.workspace_size)).first->second;
  }

  SharedLibrary file_;
  CublasHandle handle_ = nullptr;
  std::map<std::vector<int64_t>, Recipe> recipes_;

#define CUPOLA_CUBLAS_DECLARE(member, symbol, params) int(*member##_) params = nullptr;
  CUPOLA_CUBLAS_ENTRY_POINTS(CUPOLA_CUBLAS_DECLARE)
#undef CUPOLA_CUBLAS_DECLARE
};

Cublas::Cublas(const PrimaryContext& context, CompileTarget target) : context_(context), target_(target) {}
Cublas::~Cublas() = default;

bool Cublas::supports(cupola_type type) {
  constexpr int kFirstWithBf16 = 80;
  if (!data_type(type) || (type == CUPOLA_BF16 && target_.architecture < kFirstWithBf16)) return false;
  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(searched_, true)) return library_ != nullptr;

  const PrimaryContext::Relaxed relaxed(context_);
  const PrimaryContext::Current current(context_);
  if (kCublasLt.candidates(target_).empty()) return false;
  try {
    kCublasLt.open_first(target_, [&](const std::string& path) {
      library_ = std::make_unique<Library>(path);
      log(CUPOLA_LOG_INFO, "multiplying matrices with ", path);
    });
  } catch (const Error& error) {
    log(CUPOLA_LOG_WARNING, error.what());
  }
  return library_ != nullptr;
}

void Cublas::run(const Gemm& gemm, const LibraryCall& call, StreamHandle stream) {
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Current current(context_);
  library_->multiply(gemm, call, stream);
}

backend::Dependency choose_cublas(CompileTarget target) {
  backend::Dependency found;
  kCublasLt.open_first(target, [&](const std::string& path) {
    SharedLibrary file(path);
    file.keep_loaded();
    size_t (*get_version)() = nullptr;
    file.resolve(get_version, "cublasLtGetVersion");
    const size_t version = get_version();
    found = {file.path(), concat(version / 10000, '.', version / 100 % 100, '.', version % 100)};
  });
  return found;
}

}  // namespace cupola::cuda
