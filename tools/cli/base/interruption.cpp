#include "base/interruption.hpp"

#include <atomic>
#include <csignal>

namespace tenon::cli {
namespace {

std::atomic<int> caught = 0;

}  // namespace

void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught = number; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

int interruption() { return caught; }

}  // namespace tenon::cli
