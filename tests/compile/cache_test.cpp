// The kernel cache, behind a compiler that only echoes.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/error.h"
#include "base/process.h"
#include "compile/cache_entry.h"
#include "compile/compile.h"
#include "compile/disk_cache.h"
#include "compile/memory_cache.h"
#include "support/support.h"

namespace cupola::test {
namespace {

namespace fs = std::filesystem;

class Echo final : public backend::Compiler {
 public:
  std::string identity() override { return version; }
  std::vector<std::string> system_include_paths() override { return {}; }
  bool emulates_gpu() const override { return false; }
  backend::Binary compile(const backend::CompileRequest& request) override {
    meanwhile();
    return {.image = version + request.source.text};
  }

  std::string version = new_folder();  // unlike any other test's
  std::function<void()> meanwhile = [] {};
};

class KernelCache : public testing::Test {
 protected:
  bool is_cached(const std::string& source) {
    const Compiled compiled = compile(compiler, {.source = {"k.cu", source}});
    EXPECT_EQ(compiled.binary->image, compiler.version + source);
    return compiled.from_cache;
  }

  // The memory cache is the process's, so this leaves only the disk.
  void forget() {
    std::string large(size_t{64} << 20, 'x');
    per_process<MemoryCache>().insert({++forgotten_}, std::make_shared<backend::Binary>(std::move(large)));
  }

  std::vector<std::string> entries() const { return list_folder(folder + "/kernels"); }

  Echo compiler;
  const std::string folder = new_folder();

 private:
  const ScopedVariable place_{"CUPOLA_CACHE_DIR", folder};
  static inline uint64_t forgotten_ = 0;
};

TEST_F(KernelCache, AnswersFromMemoryThenFromDisk) {
  EXPECT_FALSE(is_cached("a"));
  forget();
  EXPECT_TRUE(is_cached("a"));
  fs::remove(entries().at(0));
  EXPECT_TRUE(is_cached("a"));
  forget();
  EXPECT_FALSE(is_cached("a"));
}

TEST_F(KernelCache, KeysOnTheCompilerAndItsTarget) {
  EXPECT_FALSE(is_cached("a"));
  compiler.version += " sm_100";
  EXPECT_FALSE(is_cached("a"));
}

TEST_F(KernelCache, RebuildsABadEntry) {
  is_cached("other");
  const std::string others = contents_of(entries().at(0));
  fs::remove(entries().at(0));
  is_cached("a");
  const std::string path = entries().at(0);
  const std::string whole = contents_of(path);
  for (const std::string& bad : {std::string(), whole.substr(0, whole.size() / 2), others}) {
    save(path, bad);
    forget();
    EXPECT_FALSE(is_cached("a"));
    EXPECT_EQ(contents_of(path), whole);
  }
}

TEST_F(KernelCache, KeepsNothingIfAHeaderChangedDuringTheCompile) {
  const std::string header = save(new_folder() + "/h.h", "1");
  const std::string source = "#include \"" + header + "\"\n";
  compiler.meanwhile = [&] { save(header, "2"); };
  EXPECT_FALSE(is_cached(source));
  save(header, "1");
  EXPECT_FALSE(is_cached(source));
}

TEST_F(KernelCache, TakesItsSizeAndPlaceFromTheEnvironment) {
  const auto capacity = [](const char* text) {
    const ScopedVariable size("CUPOLA_CACHE_SIZE", text);
    return DiskCacheSettings::from_environment().capacity;
  };
  EXPECT_THAT(
      (std::array{capacity("0"), capacity("1000"), capacity("3K"), capacity("5 MiB"), capacity("2GB")}),
      ElementsAre(0, 1000, 3 << 10, 5 << 20, uint64_t{2} << 30));
  for (const char* bad : {"-1", "lots", "1.5G", "99999999999999G"}) {
    EXPECT_REFUSED(INVALID_VALUE, "CUPOLA_CACHE_SIZE", capacity(bad));
  }
  const ScopedVariable unset("CUPOLA_CACHE_DIR", std::nullopt);
  const ScopedVariable cache_home("XDG_CACHE_HOME", "/somewhere");
  EXPECT_EQ(DiskCacheSettings::from_environment().folder, "/somewhere/cupola");
}

TEST(CacheEntry, IsReadBackWholeOrNotAtAll) {
  const Digest key = {1, 2};
  const std::string entry = encode_entry(key, {{"image\0", 6}, "log", {{"k", "probe", {"k<1>"}}}, {{"v"}}});
  const backend::Binary binary = decode_entry(key, entry).value();
  EXPECT_EQ(std::tuple(binary.image.size(), binary.log, binary.variables.at(0).linkage_name),
            std::tuple(6, "log", "v"));
  EXPECT_THAT(binary.kernels.at(0).instantiations, ElementsAre("k<1>"));

  EXPECT_FALSE(decode_entry({1, 3}, entry));
  for (size_t i = 0; i < entry.size(); ++i) {  // the format's version is among these bytes
    std::string changed = entry;
    changed[i] ^= 2;
    EXPECT_FALSE(decode_entry(key, changed)) << i;
    EXPECT_FALSE(decode_entry(key, entry.substr(0, i))) << i;
  }
}

TEST(DiskCache, DropsWhatWasUsedLongestAgoToStayUnderItsCap) {
  const std::string folder = new_folder();
  const DiskCache cache({folder, 3500});
  const std::string bytes(1000, 'x');
  for (uint64_t i = 1; i <= 3; ++i) cache.write({i}, bytes);
  const std::string abandoned = save(folder + "/kernels/a.partial", "");
  const std::string foreign = save(folder + "/kernels/notes.txt", "");
  for (const std::string& path : list_folder(folder + "/kernels")) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(2));
  }
  cache.read({1});
  cache.read({3});
  cache.write({4}, bytes);
  cache.write({5}, std::string(3501, 'x'));

  std::vector<bool> kept;
  for (uint64_t i = 1; i <= 5; ++i) kept.push_back(cache.read({i}).has_value());
  EXPECT_THAT(kept, ElementsAre(true, false, true, true, false));
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(foreign));
}

TEST(DiskCache, RefusesAFolderThatOthersCanWrite) {
  const std::string folder = new_folder();
  const auto open = [&] { const DiskCache cache({folder, 1000}); };
  EXPECT_OK(open());
  chmod((folder + "/kernels").c_str(), 0770);
  EXPECT_REFUSED(SYSTEM, "can be written by other users", open());
}

TEST(DiskCache, RefusesAParentThatAnyoneCanWriteAndAFolderOfAnotherUsers) {
  const std::string folder = new_folder();
  const auto open = [&] { const DiskCache cache({folder, 1000}); };
  EXPECT_OK(open());
  chmod(folder.c_str(), 01777);
  EXPECT_REFUSED(SYSTEM, "can be written by other users", open());
  chmod(folder.c_str(), 0700);
  if (chown((folder + "/kernels").c_str(), geteuid() + 1, getegid()) != 0)
    GTEST_SKIP() << "only root can give a folder away";
  EXPECT_REFUSED(SYSTEM, "can be written by other users", open());
}

TEST_F(KernelCache, IsPrivateWhateverTheUmask) {
  const mode_t before = umask(0);
  is_cached("a");
  umask(before);
  EXPECT_EQ(fs::status(folder + "/kernels").permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entries().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(KernelCache, RebuildsAnEntryThatOthersCanWriteOrThatIsALink) {
  is_cached("a");
  const std::string path = entries().at(0);
  chmod(path.c_str(), 0666);
  forget();
  EXPECT_FALSE(is_cached("a"));
  fs::rename(path, folder + "/elsewhere");
  fs::create_symlink(folder + "/elsewhere", path);
  forget();
  EXPECT_FALSE(is_cached("a"));
  forget();
  EXPECT_TRUE(is_cached("a"));
}

// A limit on a file's size stops a write part of the way, as a full disk does, or kills the writer there.
TEST_F(KernelCache, LosesOnlySpeedToAFullDiskOrAKillInMidWrite) {
  const std::string source(100'000, 'x');
  is_cached("old");
  for (const auto on_limit : {SIG_IGN, SIG_DFL}) {
    const pid_t child = fork();
    if (child == 0) {
      const rlimit no_core{0, 0};
      const rlimit half{source.size() / 2, source.size() / 2};
      std::signal(SIGXFSZ, on_limit);
      setrlimit(RLIMIT_CORE, &no_core);
      setrlimit(RLIMIT_FSIZE, &half);
      _exit(compile(compiler, {.source = {"k.cu", source}}).binary->image.ends_with(source) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status & ~WCOREFLAG, on_limit == SIG_IGN ? 0 : SIGXFSZ);
    EXPECT_EQ(entries().size(), on_limit == SIG_IGN ? 1 : 2)
        << "only a kill leaves the part that was written";
  }
  forget();
  EXPECT_TRUE(is_cached("old"));
  EXPECT_FALSE(is_cached(source));
  forget();
  EXPECT_TRUE(is_cached(source));
}

TEST_F(KernelCache, IsMeasuredAndClearedWithoutTouchingOtherFiles) {
  EXPECT_EQ(describe_cache().entry_count, 0);
  clear_cache();
  EXPECT_TRUE(fs::is_empty(folder));
  is_cached("a");
  is_cached("b");
  const size_t size = fs::file_size(entries().at(0)) + fs::file_size(entries().at(1));
  const std::string foreign = save(folder + "/kernels/notes.txt", "mine");
  const cupola_cache_info info = describe_cache();
  EXPECT_EQ(std::tuple(std::string(info.path), info.entry_count, info.size), std::tuple(folder, 2, size));
  clear_cache();
  EXPECT_THAT(entries(), ElementsAre(foreign));
  EXPECT_FALSE(is_cached("a"));
}

TEST(DiskCache, NeverShowsPartOfAnEntryToAnotherProcess) {
  const DiskCacheSettings settings{new_folder(), 300'000};  // small, so that they evict each other's too
  const auto sees_only_whole_entries = [&](char mine) {
    const DiskCache cache(settings);
    for (uint64_t i = 0; i < 200; ++i) {
      cache.write({i % 4}, std::string(100'000, mine));
      const auto seen = cache.read({(i + 3) % 4});
      if (seen && *seen != std::string(100'000, seen->at(0))) return false;
    }
    return true;
  };
  std::vector<pid_t> children;
  for (const char mine : {'a', 'b', 'c', 'd'}) {
    children.push_back(fork());
    if (children.back() == 0) _exit(sees_only_whole_entries(mine) ? 0 : 1);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_THAT(list_folder(settings.folder + "/kernels"), Each(testing::EndsWith(".kernel")));
}

}  // namespace
}  // namespace cupola::test
