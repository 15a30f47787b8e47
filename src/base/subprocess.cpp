#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/file.h"
#include "base/process.h"

namespace cupola {
namespace {

constexpr size_t kMaxOutput = size_t{1} << 20;

class SpawnActions : Immovable {
 public:
  SpawnActions() { posix_spawn_file_actions_init(&actions_); }
  ~SpawnActions() { posix_spawn_file_actions_destroy(&actions_); }
  posix_spawn_file_actions_t* get() { return &actions_; }

 private:
  posix_spawn_file_actions_t actions_{};
};

std::vector<char*> to_pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& overrides) {
  std::vector<std::string> entries = overrides;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    const auto replaces_it = [&](const std::string& other) { return other.starts_with(name); };
    if (std::ranges::none_of(overrides, replaces_it)) entries.emplace_back(text);
  }
  return entries;
}

}  // namespace

ProgramResult run_program(const std::vector<std::string>& arguments, const std::string& folder,
                          const std::vector<std::string>& overrides) {
  const std::string what = "cannot run " + quote(arguments.at(0));
  // A pipe would never reach its end while a child that another thread forked held it open.
  const FileDescriptor output(memfd_create("cupola-output", MFD_CLOEXEC), what);
  const std::vector<std::string> variables = environment_with(overrides);
  const auto check = [&](int error_number) {
    if (error_number != 0) fail_with_errno(error_number, what);
  };

  SpawnActions actions;
  check(posix_spawn_file_actions_adddup2(actions.get(), output.get(), STDOUT_FILENO));
  check(posix_spawn_file_actions_adddup2(actions.get(), output.get(), STDERR_FILENO));
  check(posix_spawn_file_actions_addopen(actions.get(), STDIN_FILENO, "/dev/null", O_RDONLY, 0));
#if __GLIBC_PREREQ(2, 29)
  const std::vector<std::string>& command = arguments;
  check(posix_spawn_file_actions_addchdir_np(actions.get(), folder.c_str()));
#else
  // The wheel's C library cannot start a program in another folder. env can, but takes a=b for a variable.
  if (arguments[0].find('=') != std::string::npos)
    fail(CUPOLA_ERROR_SYSTEM, what, ", since its path has an =");
  std::vector<std::string> command = {"/usr/bin/env", "--chdir=" + folder, "--"};
  command.insert(command.end(), arguments.begin(), arguments.end());
#endif
  pid_t child = 0;
  check(posix_spawn(&child, command[0].c_str(), actions.get(), nullptr, to_pointers(command).data(),
                    to_pointers(variables).data()));

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  lseek(output.get(), 0, SEEK_SET);
  return {.failed = status != 0, .output = output.read_all(kMaxOutput)};
}

std::optional<std::string> find_program(const std::string& name) {
  const auto runs = [](const std::string& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; };
  if (name.find('/') != std::string::npos) {
    return runs(name) ? std::optional(absolute_path(name)) : std::nullopt;
  }
  const std::string folders = environment("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const std::string_view folder : split(folders, ':')) {
    if (const std::string path = concat(folder, '/', name); runs(path)) return absolute_path(path);
  }
  return std::nullopt;
}

}  // namespace cupola
