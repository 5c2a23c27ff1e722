#include "base/child.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/descriptor.hpp"
#include "base/files.hpp"

namespace tenon::cli {
namespace {

// Completion has its own tag, because a plugin that calls exit(0) also ends with status 0.
constexpr char message_tag = '+';
constexpr char finished_tag = '.';

[[noreturn]] void child_main(const std::function<void(const MessageCallback&)>& work,
                             int pipe) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const auto send = [pipe](char kind, const std::string& message) {
    if (!write_all(pipe, concat(kind, message, '\0'))) _exit(1);
  };
  work([&](const std::string& message) { send(message_tag, message); });
  send(finished_tag, "");
  _exit(0);
}

enum class PipeEnd { finished, closed, timed_out };

PipeEnd read_messages(int pipe, const MessageCallback& receive, uint32_t timeout_s) {
  std::string received;
  for (std::array<char, 65536> chunk{};;) {
    pollfd waiting{pipe, POLLIN, 0};
    const int ready = poll(&waiting, 1, static_cast<int>(timeout_s * 1000));
    if (ready == 0) return PipeEnd::timed_out;
    const ssize_t count = ready < 0 ? -1 : read(pipe, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return PipeEnd::closed;
    received.append(chunk.data(), static_cast<size_t>(count));
    size_t start = 0;
    for (size_t end = 0; (end = received.find('\0', start)) != std::string::npos; start = end + 1) {
      if (received[start] == finished_tag) return PipeEnd::finished;
      receive(received.substr(start + 1, end - start - 1));
    }
    received.erase(0, start);
  }
}

}  // namespace

Result<ChildExit> run_in_child(const std::function<void(const MessageCallback&)>& work,
                               const MessageCallback& receive, uint32_t timeout_s) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return last_error(TENON_FAILED).context("no pipe");
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const pid_t child = fork();
  if (child < 0) return last_error(TENON_FAILED).context("cannot start a child process");
  if (child == 0) child_main(work, writing.get());
  writing.close();

  const PipeEnd pipe_end = read_messages(reading.get(), receive, timeout_s);
  kill(child, SIGKILL);  // A child that is already dead keeps its exit status.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (pipe_end == PipeEnd::finished) return ChildExit();
  if (pipe_end == PipeEnd::timed_out)
    return ChildExit{concat("it did not return within ", timeout_s, " s"), true};
  if (!WIFSIGNALED(status))
    return ChildExit{concat("it ended the process, with status ", WEXITSTATUS(status))};
  const char* name = sigabbrev_np(WTERMSIG(status));
  return ChildExit{concat("it crashed (SIG", name ? name : "RT", ')')};
}

}  // namespace tenon::cli
