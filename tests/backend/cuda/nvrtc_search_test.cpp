// Finding and choosing NVRTC, among stand-in files.
#include "backend/cuda/nvrtc_search.h"

#include <filesystem>
#include <list>

#include "backend/cuda/compiler.h"
#include "backend/cuda/math_library.h"
#include "base/error.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "support/support.h"

namespace cupola::test {
namespace {

const backend::CompileRequest kEmptySource{.source = {"empty.cu", ""}};

// Points each variable that the search reads into a folder of the test's own.
class NvrtcSearch : public testing::Test {
 protected:
  NvrtcSearch() {
    for (const char* name :
         {"LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "HOME", "CONDA_PREFIX", "PYTHONPATH"}) {
      set(name, root + name);
    }
    set("CUPOLA_NVRTC", std::nullopt);
  }
  ~NvrtcSearch() override {
    while (!variables_.empty()) variables_.pop_back();
  }

  void set(const char* name, const std::optional<std::string>& value) {
    variables_.emplace_back(name, value);
  }

  // fake/nvrtc.cpp says what its name means.
  std::string install(const std::string& path) const {
    return save(root + path, contents_of(built_file("backend/cuda/libfake-nvrtc.so")));
  }

  // Without the machine's own.
  std::vector<std::string> found() const {
    std::vector<std::string> paths;
    for (const cuda::NvrtcFile& file : cuda::search_nvrtc().found) {
      if (file.path.starts_with(root)) paths.push_back(file.path.substr(root.size()));
    }
    return paths;
  }

  static void compile_for(int driver_major, int architecture) {
    cuda::create_compiler({driver_major, architecture})->compile(kEmptySource);
  }

  // All that a toolkit has, of that CUDART_VERSION.
  void install_headers(const std::string& folder, int version) const {
    for (const char* header :
         {"cuda_fp16.h", "cooperative_groups.h", "crt/mma.h", "cuda/std/type_traits", "cub/cub.cuh"})
      save(concat(root, folder, '/', header), "");
    save(root + folder + "/cuda_runtime_api.h",
         concat("/* licence */\n#define CUDART_VERSION  ", version, '\n'));
  }
  std::vector<std::string> headers_for(const std::string& library, int major) const {
    return cuda::toolkit_include_paths({.path = root + library, .major = major});
  }

  const std::string root = real_path(new_folder()) + '/';

 private:
  std::list<ScopedVariable> variables_;
};

TEST_F(NvrtcSearch, TriesPipThenCondaThenTheLoadersPathThenToolkits) {
  const std::vector<std::string> in_order = {
      "PYTHONPATH/nvidia/cu13/lib/libnvrtc.so.13",
      "VIRTUAL_ENV/lib/python3.11/site-packages/nvidia/cu13/lib/libnvrtc.so.13",
      "HOME/.local/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.13",
      "CONDA_PREFIX/lib/libnvrtc.so.13",
      "LD_LIBRARY_PATH/libnvrtc.so.13",
      "CUDA_HOME/lib64/libnvrtc.so.13",
      "CUDA_PATH/lib64/libnvrtc.so.13"};
  for (const std::string& path : in_order) save(root + path, "");
  EXPECT_EQ(found(), in_order);
}

TEST_F(NvrtcSearch, PutsTheNewestFirstAndListsEachFileOnce) {
  for (const char* path :
       {"LD_LIBRARY_PATH/libnvrtc.so.12", "LD_LIBRARY_PATH/libnvrtc-builtins.so.12.4",
        "CUDA_HOME/lib64/libnvrtc.so.12.10.1", "CUDA_HOME/lib64/libnvrtc-builtins.so.12.10",
        "CUDA_HOME/lib64/libnvrtc.alt.so.12", "CUDA_PATH/lib64/libnvrtc.so.13"}) {
    save(root + path, "");
  }
  std::filesystem::create_symlink("libnvrtc.so.12.10.1", root + "CUDA_HOME/lib64/libnvrtc.so.12");
  std::filesystem::create_symlink("nowhere", root + "CUDA_HOME/lib64/libnvrtc.so.14");
  EXPECT_THAT(found(), ElementsAre("CUDA_PATH/lib64/libnvrtc.so.13", "CUDA_HOME/lib64/libnvrtc.so.12.10.1",
                                   "LD_LIBRARY_PATH/libnvrtc.so.12"));
}

TEST_F(NvrtcSearch, PrefersALoadedCopyThenPythonsToANewerOneOfTheSystem) {
  save(root + "CUDA_HOME/lib64/libnvrtc.so.14", "");
  save(root + "CONDA_PREFIX/lib/libnvrtc.so.13", "");
  const SharedLibrary loaded(install("elsewhere/libnvrtc.so.12"));
  EXPECT_THAT(found(), ElementsAre("elsewhere/libnvrtc.so.12", "CONDA_PREFIX/lib/libnvrtc.so.13",
                                   "CUDA_HOME/lib64/libnvrtc.so.14"));
}

TEST_F(NvrtcSearch, TriesCublasInTheSameOrderAndNoVersionThatHasDroppedTheGpu) {
  const auto tried_for = [&](int architecture) {
    std::vector<std::string> paths;
    set("CUPOLA_CUBLASLT", std::nullopt);
    for (const std::string& path : cuda::kCublasLt.candidates({13, architecture})) {
      if (path.starts_with(root)) paths.push_back(path.substr(root.size()));
    }
    return paths;
  };
  const std::string pips = "VIRTUAL_ENV/lib/python3.11/site-packages/nvidia/cublas/lib/libcublasLt.so.12";
  for (const std::string& path :
       {pips, std::string("LD_LIBRARY_PATH/libcublasLt.so.12"),
        std::string("CUDA_HOME/lib64/libcublasLt.so.13"), std::string("CUDA_HOME/lib64/libcublasLt.so.14")})
    save(root + path, "");
  EXPECT_THAT(tried_for(75),
              ElementsAre(pips, "CUDA_HOME/lib64/libcublasLt.so.13", "LD_LIBRARY_PATH/libcublasLt.so.12"));
  EXPECT_THAT(tried_for(70), ElementsAre(pips, "LD_LIBRARY_PATH/libcublasLt.so.12"));
  const SharedLibrary loaded(install("elsewhere/libcublasLt.so.12"));
  EXPECT_EQ(tried_for(75).at(0), "elsewhere/libcublasLt.so.12");
}

TEST_F(NvrtcSearch, CompilesForAnEarlierMinorVersionOfAGpuThatItDoesNotKnow) {
  set("CUPOLA_NVRTC", install("libnvrtc.so.12.120"));
  EXPECT_REFUSED(COMPILE, "--gpu-architecture=sm_120 ", compile_for(13, 121));
  EXPECT_REFUSED(MISSING_DEPENDENCY, "does not know sm_130", compile_for(13, 130));
  EXPECT_REFUSED(MISSING_DEPENDENCY, "does not know sm_121", compile_for(cuda::kAnyDriver, 121));
}

TEST_F(NvrtcSearch, LooksOnlyAtTheOverrideWhichIsAFileOrAFolder) {
  install("LD_LIBRARY_PATH/libnvrtc.so.13.90");
  const std::string chosen = install("chosen/libnvrtc.so.12.90");
  for (const std::string& setting : {chosen, root + "chosen"}) {
    set("CUPOLA_NVRTC", setting);
    EXPECT_THAT(cuda::search_nvrtc().places, ElementsAre(setting));
    EXPECT_REFUSED(COMPILE, "ran " + chosen, compile_for(13, 90));
  }
}

TEST_F(NvrtcSearch, TakesTheNewestThatSuitsTheDriverAndKnowsTheGpu) {
  for (const char* version : {"14.90", "13.90", "12.90", "12.70"})
    install(concat("all/libnvrtc.so.", version));
  set("CUPOLA_NVRTC", root + "all");
  EXPECT_REFUSED(COMPILE, "libnvrtc.so.13.90 ", compile_for(13, 90));
  EXPECT_REFUSED(COMPILE, "libnvrtc.so.12.90 ", compile_for(12, 90));
  EXPECT_REFUSED(COMPILE, "libnvrtc.so.12.70 ", compile_for(13, 70));
}

TEST_F(NvrtcSearch, ThatFailsListsWhatWasTriedAndWhatToInstall) {
  set("CUPOLA_NVRTC", root + "all");
  EXPECT_REFUSED(MISSING_DEPENDENCY, "Looked in: " + root + "all", compile_for(13, 90));
  EXPECT_REFUSED(MISSING_DEPENDENCY, "`pip install nvidia-cuda-nvrtc`", compile_for(13, 90));
  EXPECT_REFUSED(MISSING_DEPENDENCY, "`pip install nvidia-cuda-nvrtc-cu12`", compile_for(12, 90));
  EXPECT_REFUSED(MISSING_DEPENDENCY, "`pip install nvidia-cuda-nvrtc-cu12`", compile_for(13, 70));

  for (const std::string& line : {install("all/libnvrtc.so.14.90") + ": it is newer than the driver",
                                  install("all/libnvrtc.so.13.80") + ": it does not know sm_90",
                                  save(root + "all/libnvrtc.so.12", "not a library") + ": "}) {
    EXPECT_REFUSED(MISSING_DEPENDENCY, "\n  " + line, compile_for(13, 90));
  }
}

TEST_F(NvrtcSearch, FindsWhatIsInstalledAfterAFailure) {
  set("CUPOLA_NVRTC", root + "later");
  const auto compiler = cuda::create_compiler({13, 70});
  EXPECT_REFUSED(MISSING_DEPENDENCY, "needs NVRTC", compiler->compile(kEmptySource));
  install("later/libnvrtc.so.13.90");
  EXPECT_REFUSED(MISSING_DEPENDENCY, "does not know sm_70", compiler->compile(kEmptySource));
  const std::string path = install("later/libnvrtc.so.12.70");
  EXPECT_REFUSED(COMPILE, "ran " + path, compiler->compile(kEmptySource));
}

TEST_F(NvrtcSearch, DropsOnlyTheFlagThatAnOlderVersionLacks) {
  const std::string newer = install("libnvrtc.so.12.90");
  set("CUPOLA_NVRTC", newer);
  EXPECT_REFUSED(COMPILE, newer + " --no-cache --modify-stack-limit=false --gpu-architecture=sm_90",
                 compile_for(13, 90));
  const std::string older = install("libnvrtc.so.11.90");
  set("CUPOLA_NVRTC", older);
  EXPECT_REFUSED(COMPILE, older + " --modify-stack-limit=false --gpu-architecture=sm_90",
                 compile_for(13, 90));
}

TEST_F(NvrtcSearch, GivesAnIdentityThatFollowsTheFileAndTheTargetWithoutLoadingIt) {
  const auto identity_for = [](int architecture) {
    return cuda::create_compiler({13, architecture})->identity();
  };
  const std::string path = save(root + "libnvrtc.so.13", "not a library");
  set("CUPOLA_NVRTC", path);
  const std::string first = identity_for(90);
  EXPECT_EQ(identity_for(90), first);
  EXPECT_NE(identity_for(80), first);
  save(path, "nor is its next version");
  EXPECT_NE(identity_for(90), first);
}

TEST_F(NvrtcSearch, TakesTheHeadersBesideTheLibraryBeforeAToolkits) {
  install_headers("CUDA_HOME/include", 13000);
  install_headers("nvidia/cu13/include", 13000);
  install_headers("usr/include", 13000);
  save(root + "nvidia/cu13/include/cccl/cub/cub.cuh", "");
  EXPECT_THAT(headers_for("nvidia/cu13/lib/libnvrtc.so.13", 13),
              ElementsAre(root + "nvidia/cu13/include", root + "nvidia/cu13/include/cccl"));
  EXPECT_THAT(headers_for("usr/lib/x86_64-linux-gnu/libnvrtc.so.13", 13), ElementsAre(root + "usr/include"));
  EXPECT_THAT(headers_for("alone/lib/libnvrtc.so.13", 13), ElementsAre(root + "CUDA_HOME/include"));
}

// No machine has a toolkit of version 99, whose headers would compete.
TEST_F(NvrtcSearch, TakesCompleteHeadersBeforeNearOnesAndNoneOfAnotherMajorVersion) {
  const std::string pips = "nvidia/cuda_nvrtc/lib/libnvrtc.so.99";
  install_headers("CUDA_HOME/include", 98000);
  EXPECT_THAT(headers_for(pips, 99), ElementsAre());
  save(root + "nvidia/cuda_runtime/include/cuda_fp16.h", "");
  save(root + "nvidia/cuda_runtime/include/cooperative_groups.h", "");
  EXPECT_THAT(headers_for(pips, 99), ElementsAre(root + "nvidia/cuda_runtime/include"));
  install_headers("CUDA_PATH/include", 99000);
  EXPECT_THAT(headers_for(pips, 99), ElementsAre(root + "CUDA_PATH/include"));

  for (const char* header :
       {"nvcc/include/crt/mma.h", "cccl/include/cub/cub.cuh", "cccl/include/cuda/std/type_traits"})
    save(root + "nvidia/cuda_" + header, "");
  EXPECT_THAT(headers_for(pips, 99),
              ElementsAre(root + "nvidia/cuda_runtime/include", root + "nvidia/cuda_cccl/include",
                          root + "nvidia/cuda_nvcc/include"));
}

TEST_F(NvrtcSearch, TakesTheHeadersOfTheVersionThatKnowsAnOlderGpu) {
  for (const char* path : {"both/libnvrtc.so.13", "both/libnvrtc.so.12"}) save(root + path, "");
  set("CUPOLA_NVRTC", root + "both");
  install_headers("CUDA_HOME/include", 13000);
  install_headers("CUDA_PATH/include", 12080);
  EXPECT_THAT(cuda::create_compiler({13, 75})->system_include_paths(),
              ElementsAre(root + "CUDA_HOME/include"));
  EXPECT_THAT(cuda::create_compiler({13, 70})->system_include_paths(),
              ElementsAre(root + "CUDA_PATH/include"));
}

}  // namespace
}  // namespace cupola::test
