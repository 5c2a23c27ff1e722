#include "base/child.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/descriptor.hpp"
#include "base/files.hpp"

namespace tenon::cli {
namespace {

// Each message starts with one of these, since a plugin may call exit(0) too.
constexpr char ordinary = '+';
constexpr char last = '.';

[[noreturn]] void be_child(const std::function<void(const Messenger&)>& work, int pipe) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const auto send = [pipe](char kind, const std::string& message) {
    if (!write_all(pipe, concat(kind, message, '\0'))) _exit(1);
  };
  work([&](const std::string& message) { send(ordinary, message); });
  send(last, "");
  _exit(0);
}

enum class Silence { finished, closed, too_long };

Silence listen(int pipe, const Messenger& hear, uint32_t patience) {
  std::string heard;
  for (std::array<char, 65536> chunk{};;) {
    pollfd waiting{pipe, POLLIN, 0};
    const int ready = poll(&waiting, 1, static_cast<int>(patience * 1000));
    if (ready == 0) return Silence::too_long;
    const ssize_t count = ready < 0 ? -1 : read(pipe, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return Silence::closed;
    heard.append(chunk.data(), static_cast<size_t>(count));
    size_t start = 0;
    for (size_t end = 0; (end = heard.find('\0', start)) != std::string::npos; start = end + 1) {
      if (heard[start] == last) return Silence::finished;
      hear(heard.substr(start + 1, end - start - 1));
    }
    heard.erase(0, start);
  }
}

}  // namespace

Result<ChildEnd> run_in_child(const std::function<void(const Messenger&)>& work,
                              const Messenger& hear, uint32_t patience) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return last_error(TENON_FAILED).context("no pipe");
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const pid_t child = fork();
  if (child < 0) return last_error(TENON_FAILED).context("cannot start a child process");
  if (child == 0) be_child(work, writing.get());
  writing.close();

  const Silence silence = listen(reading.get(), hear, patience);
  kill(child, SIGKILL);  // One that has died keeps the status that it died with.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (silence == Silence::finished) return ChildEnd();
  if (silence == Silence::too_long)
    return ChildEnd{concat("it did not return within ", patience, " s"), true};
  if (!WIFSIGNALED(status))
    return ChildEnd{concat("it ended the process, with status ", WEXITSTATUS(status))};
  const char* name = sigabbrev_np(WTERMSIG(status));
  return ChildEnd{concat("it crashed (SIG", name ? name : "RT", ')')};
}

}  // namespace tenon::cli
