// soak MODEL: runs a model many times, and fails if memory, threads or file descriptors leak.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <tenon/cpp/runtime.hpp>

namespace {

using namespace tenon;

constexpr int threads = 4;
constexpr int rounds = 10;
constexpr int runs_in_round = 10'000;
constexpr int sessions_in_round = 100;

struct Usage {
  static Usage now() {
    const auto entries = [](const char* folder) {
      return std::distance(std::filesystem::directory_iterator(folder), {});
    };
    malloc_trim(0);
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    const struct mallinfo2 heap = mallinfo2();
    return {static_cast<int64_t>(heap.uordblks + heap.hblkhd), pages * sysconf(_SC_PAGESIZE),
            entries("/proc/self/task"), entries("/proc/self/fd")};
  }

  Usage print(const std::string& when) const {
    std::printf("%-28s %10ld %12ld %8ld %12ld\n", when.c_str(), heap, resident, threads,
                descriptors);
    return *this;
  }

  int64_t heap;
  int64_t resident;
  int64_t threads;
  int64_t descriptors;
};

// A session with all-zero inputs. Dynamic dimensions are set to 1.
struct Worker {
  static Result<Worker> create(const Model& model) {
    TENON_TRY_ASSIGN(const Session session, Session::create(model));
    TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
    Worker worker{std::move(bindings)};
    for (uint32_t index = 0; index < session.signature().inputs().size(); ++index) {
      const Value input = session.signature().inputs()[index];
      if (input.has_default()) continue;
      Dims dims = input.dims().to_vector();
      std::ranges::replace(dims, TENON_OPEN_DIM, 1);
      const auto& zeros = worker.inputs.emplace_back(
          (element_count(dims) * tenon_element_bits(input.element()) + 7) / 8);
      TENON_TRY(
          worker.bindings.set_input(index, input.element(), dims, zeros.data(), zeros.size()));
    }
    return worker;
  }

  Bindings bindings;
  std::vector<std::vector<std::byte>> inputs{};
};

// Creates and destroys sessions. Every other one loads its own model and runs asynchronously.
Status churn(const Runtime& runtime, const Model& shared, const char* path) {
  for (int made = 0; made < sessions_in_round / threads; ++made) {
    const Result<Model> own = made % 2 == 0 ? Model::load(runtime, path) : invalid();
    TENON_TRY_ASSIGN(Worker worker, Worker::create(own ? *own : shared));
    TENON_TRY(own ? worker.bindings.run_async() : worker.bindings.run());
    TENON_TRY(worker.bindings.wait());
  }
  return {};
}

Result<bool> stays_flat(const char* path) {
  TENON_TRY_ASSIGN(const Runtime runtime, Runtime::create());
  TENON_TRY_ASSIGN(const Model model, Model::load(runtime, path));
  TENON_TRY_ASSIGN(Worker worker, Worker::create(model));
  std::vector<Usage> after;
  after.reserve(rounds);
  for (int round = 1; round <= rounds; ++round) {
    for (int run = 0; run < runs_in_round; ++run) TENON_TRY(worker.bindings.run());
    std::vector<std::future<Status>> churning(threads);
    for (auto& one : churning)
      one = std::async(std::launch::async, churn, std::cref(runtime), std::cref(model), path);
    for (auto& one : churning) TENON_TRY(one.get());
    churning.clear();
    after.push_back(Usage::now().print(
        concat(round * runs_in_round, " runs, ", round * sessions_in_round, " sessions")));
  }
  // The first round only warms up the allocator. The heap bound is tight enough to catch a leak of
  // one small block per session in the other rounds.
  const Usage& first = after.front();
  const Usage& last = after.back();
  return last.heap - first.heap < 24'000 && last.resident - first.resident < (1 << 20) &&
         last.threads == first.threads && last.descriptors == first.descriptors;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): running out of memory may end this program.
int main(int count, char** words) {
  std::printf("%-28s %10s %12s %8s %12s\n", "AFTER", "HEAP", "RESIDENT", "THREADS", "DESCRIPTORS");
  const Usage before = Usage::now().print("nothing");
  const Result<bool> is_flat = count == 2 ? stays_flat(words[1]) : invalid("it takes one model");
  if (!is_flat) return std::fprintf(stderr, "error: %s\n", is_flat.error().message().c_str()), 2;
  const Usage end = Usage::now().print("releasing everything");
  const bool holds =
      *is_flat && end.threads == before.threads && end.descriptors == before.descriptors;
  std::puts(holds ? "Nothing grows." : "Something grows.");
  return holds ? 0 : 1;
}
