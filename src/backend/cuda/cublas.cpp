#include "backend/cuda/cublas.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <utility>

#include "backend/cuda/cublas_api.h"
#include "backend/cuda/library_search.h"
#include "base/callback_pause.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/shared_library.h"
#include "types/type.h"

namespace cupola::cuda {
namespace {

using backend::Gemm;
using backend::LibraryCall;

constexpr std::string_view kCublasPrefix = "libcublasLt.so.";
constexpr int kOldestMajor = 12;
constexpr size_t kMaxRecipes = 1024;

std::optional<int> data_type(cupola_type type) {
  switch (type) {
    case CUPOLA_F16: return kCublasF16;
    case CUPOLA_BF16: return kCublasBf16;
    case CUPOLA_F32: return kCublasF32;
    case CUPOLA_F64: return kCublasF64;
    default: return std::nullopt;
  }
}

// The N of libcublasLt.so.N, and 0 for any other name.
int major_of(const std::string& path) {
  const std::string version = file_name_of(path).substr(kCublasPrefix.size());
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return version == concat(major) ? major : 0;
}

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
#define CUPOLA_CUBLAS_RESOLVE(member, symbol, params)   \
  member##_ = file_.find<decltype(member##_)>(#symbol); \
  if (member##_ == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it has no " #symbol);
    CUPOLA_CUBLAS_ENTRY_POINTS(CUPOLA_CUBLAS_RESOLVE)
#undef CUPOLA_CUBLAS_RESOLVE
    check(create_(&handle_));
  }

  void multiply(const Gemm& gemm, const LibraryCall& call, StreamHandle stream) {
    static constexpr std::array kDoubles = {1.0, 0.0};
    static constexpr std::array kFloats = {1.0F, 0.0F};
    const auto scale = [&](size_t index) -> const void* {
      if (gemm.type == CUPOLA_F64) return &kDoubles.at(index);
      return &kFloats.at(index);
    };
    const Recipe& recipe = recipe_for(gemm, call);
    using backend::pointer_to;
    check(multiply_(handle_, recipe.operation.get(), scale(0), pointer_to(call.inputs[1]), recipe.a.get(),
                    pointer_to(call.inputs[0]), recipe.b.get(), scale(1), pointer_to(call.outputs[0]),
                    recipe.out.get(), pointer_to(call.outputs[0]), recipe.out.get(), &recipe.algorithm,
                    pointer_to(call.workspace), call.workspace_size, stream));
  }

 private:
  using Owned = std::unique_ptr<void, int (*)(void*)>;
  using Alignments = std::array<int64_t, 3>;

  struct Recipe {
    Owned operation, a, b, out;
    CublasAlgorithm algorithm;
  };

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

  Owned layout(const Gemm& gemm, const Gemm::Factor& factor, int64_t rows, int64_t columns) const {
    if (factor.transposed) std::swap(rows, columns);
    Owned made = make(create_layout_, destroy_layout_, *data_type(gemm.type), columns, rows, factor.leading);
    if (gemm.batches > 1) {
      set(set_layout_, made, kCublasBatchCount, static_cast<int32_t>(gemm.batches));
      set(set_layout_, made, kCublasBatchStride, factor.batch_stride);
    }
    return made;
  }

  Recipe make_recipe(const Gemm& gemm, const Gemm::Factor& out, const Alignments& alignments,
                     size_t workspace_size) const {
    const bool wide = gemm.type == CUPOLA_F64;
    Recipe recipe{make(create_operation_, destroy_operation_, wide ? kCublasComputeF64 : kCublasComputeF32,
                       wide ? kCublasF64 : kCublasF32),
                  layout(gemm, gemm.rhs, gemm.depth, gemm.columns),
                  layout(gemm, gemm.lhs, gemm.rows, gemm.depth), layout(gemm, out, gemm.rows, gemm.columns)};
    if (gemm.rhs.transposed) set(set_operation_, recipe.operation, kCublasTransposeA, kCublasTransposed);
    if (gemm.lhs.transposed) set(set_operation_, recipe.operation, kCublasTransposeB, kCublasTransposed);

    const Owned preference = make(create_preference_, destroy_preference_);
    set(set_preference_, preference, kCublasMaxWorkspace, uint64_t{workspace_size});
    // Partial sums in the output's type would lose accuracy, and adding them in place is not repeatable.
    set(set_preference_, preference, kCublasReductions, kCublasReduceInComputeType);
    for (const auto& [attribute, alignment] : {std::pair(kCublasAlignmentA, alignments[0]),
                                               {kCublasAlignmentB, alignments[1]},
                                               {kCublasAlignmentC, alignments[2]},
                                               {kCublasAlignmentD, alignments[2]}}) {
      set(set_preference_, preference, attribute, static_cast<uint32_t>(alignment));
    }

    CublasHeuristic best{};
    int found = 0;
    check(choose_(handle_, recipe.operation.get(), recipe.a.get(), recipe.b.get(), recipe.out.get(),
                  recipe.out.get(), preference.get(), 1, &best, &found));
    if (found == 0)
      fail(CUPOLA_ERROR_UNSUPPORTED, "cuBLASLt has no algorithm for this product; set CUPOLA_CUBLASLT=none");
    recipe.algorithm = best.algorithm;
    return recipe;
  }

  const Recipe& recipe_for(const Gemm& gemm, const LibraryCall& call) {
    const Gemm::Factor out{gemm.columns, gemm.batches > 1 ? gemm.rows * gemm.columns : 0, false};
    std::vector<int64_t> key = {gemm.type,    gemm.batches, gemm.rows,
                                gemm.columns, gemm.depth,   static_cast<int64_t>(call.workspace_size)};
    const std::array addresses = {call.inputs[1], call.inputs[0], call.outputs[0]};
    Alignments alignments{};
    for (size_t i = 0; const Gemm::Factor& factor : {gemm.rhs, gemm.lhs, out}) {
      alignments.at(i) = alignment_of(addresses.at(i), factor.leading, factor.batch_stride, gemm.type);
      key.insert(key.end(), {factor.leading, factor.batch_stride, factor.transposed, alignments.at(i++)});
    }
    if (const auto known = recipes_.find(key); known != recipes_.end()) return known->second;
    if (recipes_.size() == kMaxRecipes) recipes_.clear();
    return recipes_.emplace(std::move(key), make_recipe(gemm, out, alignments, call.workspace_size))
        .first->second;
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

bool Cublas::supports(const Gemm& gemm) {
  constexpr int kFirstWithBf16 = 80;
  if (!data_type(gemm.type) || (gemm.type == CUPOLA_BF16 && target_.architecture < kFirstWithBf16))
    return false;
  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(searched_, true)) return library_ != nullptr;

  const PrimaryContext::Relaxed relaxed(context_);
  const PrimaryContext::Current current(context_);
  std::string rejected;
  for (const std::string& path : cublas_candidates(target_)) {
    try {
      library_ = std::make_unique<Library>(path);
      log(CUPOLA_LOG_INFO, "multiplying matrices with ", path);
      return true;
    } catch (const Error& error) {
      rejected += concat("\n  ", path, ": ", error.what());
    }
  }
  if (!rejected.empty())
    log(CUPOLA_LOG_WARNING, "multiplying matrices without cuBLASLt, which is slower:", rejected);
  return false;
}

void Cublas::run(const Gemm& gemm, const LibraryCall& call, StreamHandle stream) {
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Current current(context_);
  library_->multiply(gemm, call, stream);
}

std::vector<std::string> cublas_candidates(CompileTarget target) {
  if (const auto chosen = environment("CUPOLA_CUBLASLT")) {
    return *chosen == "none" ? std::vector<std::string>{} : std::vector{*chosen};
  }
  std::vector<std::string> paths;
  for (const std::vector<std::string>& folders : library_folders(kCublasPrefix)) {
    std::vector<std::string> found;
    for (const std::string& folder : folders) {
      std::ranges::copy_if(list_folder(folder, kCublasPrefix), std::back_inserter(found),
                           [&](const auto& path) {
                             return major_of(path) >= kOldestMajor && major_of(path) <= target.newest_major();
                           });
    }
    std::ranges::stable_sort(found, std::greater{}, major_of);
    std::ranges::copy_if(found, std::back_inserter(paths),
                         [&](const auto& path) { return std::ranges::count(paths, path) == 0; });
  }
  // The loader may know of other places, and otherwise words what is missing.
  paths.push_back(concat(kCublasPrefix, std::min(target.newest_major(), kOldestMajor + 1)));
  return paths;
}

backend::Dependency choose_cublas(CompileTarget target) {
  const std::vector<std::string> paths = cublas_candidates(target);
  if (paths.empty()) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "CUPOLA_CUBLASLT is none");
  std::string rejected;
  for (const std::string& path : paths) {
    try {
      SharedLibrary library(path);
      library.keep_loaded();
      const auto get_version = library.find<size_t (*)()>("cublasLtGetVersion");
      if (get_version == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it has no cublasLtGetVersion");
      const size_t version = get_version();
      return {library.path(), concat(version / 10000, '.', version / 100 % 100, '.', version % 100)};
    } catch (const Error& error) {
      rejected += concat("\n  ", path, ": ", error.what());
    }
  }
  fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
       "fast matrix products on a GPU need cuBLASLt. Install the CUDA toolkit, or run ",
       target.newest_major() < 13 ? "`pip install nvidia-cublas-cu12`" : "`pip install nvidia-cublas`",
       ", or set CUPOLA_CUBLASLT to libcublasLt.so.\nTried:", rejected);
}

}  // namespace cupola::cuda
