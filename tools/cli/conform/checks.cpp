#include "conform/checks.hpp"

#include <malloc.h>
#include <tenon/operators.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "conform/proxy.hpp"

namespace tenon::cli::conform {
namespace {

using State = Outcome::State;
using Ending = std::optional<Outcome>;

/// Calls `use` with the case, if it can be made ready.
template <class Use>
Ending with_case(const Bench& bench, const Runtime& runtime, const std::string& text, uint32_t seed,
                 const Use& use, bool is_open = false) {
  OrOutcome<Specimen> prepared = Specimen::prepare(bench, runtime, text, seed, is_open);
  if (auto* specimen = std::get_if<Specimen>(&prepared)) return use(*specimen);
  return std::get<Outcome>(prepared);
}

Ending run_each(const Bench& bench, const Runtime& runtime, const Job& job) {
  for (const std::string& text : job.cases)
    if (Ending ending = with_case(bench, runtime, text, 1, std::mem_fn(&Specimen::run)))
      return ending;
  return std::nullopt;
}

Ending run_in_new_runtime(const Bench& bench, const Job& job) {
  const Result<Runtime> runtime = Runtime::create(bench.options);
  const Status loaded = runtime ? runtime->load_plugin(bench.backend) : runtime.error();
  return loaded ? run_each(bench, *runtime, job) : failure("error", loaded.error().message());
}

/// The job's cases pass when they are run plainly, so whatever goes wrong is this fault.
Ending blamed_on(const char* fault, Ending ending) {
  if (ending && ending->state == State::failed) ending->fault = fault;
  return ending;
}

Ending values(const Bench& bench, const Job& job) {
  Proxy& proxy = Proxy::get();
  proxy.manner.fences_operands = true;
  return with_case(bench, bench.tested, job.cases[0], 1, [&](Specimen& specimen) -> Ending {
    if (Ending ending = specimen.run()) return ending;
    if (Ending ending = specimen.change_inputs()) return ending;
    if (Ending ending = specimen.run()) {
      if (ending->fault != "wrong value" || specimen.run_afresh()) return ending;
      return failure("stale data",
                     "a second run still uses the first one's inputs: " + ending->detail);
    }
    proxy.manner.works_in_place = true;
    if (Ending ending = proxy.may_work_in_place ? specimen.run() : std::nullopt)
      return failure("unsafe in place",
                     "with an output over the input that it may overwrite: " + ending->detail);
    return Outcome{.size = specimen.input_size()};
  });
}

// Each shape comes again, since its executable must have stayed valid.
Ending open_shapes(const Bench& bench, const Job& job) {
  Proxy::get().manner.fences_operands = true;
  const bool may_broadcast = job.cases[0].find(TENON_DOMAIN_TENON ".") == std::string::npos;
  const auto vary = [&](Specimen& specimen) -> Ending {
    for (const int64_t growth : {0, 3, 0, 3}) {
      if (specimen.change_inputs({growth})) return Outcome{State::invalid};
      if (Ending ending = specimen.run()) return blamed_on("stale shape", ending);
    }
    for (const size_t single : {0, 1}) {
      if (!may_broadcast || specimen.change_inputs({0, single})) continue;
      if (Ending ending = specimen.run()) return blamed_on("open broadcast", ending);
    }
    return std::nullopt;
  };
  Ending last;
  bool has_passed = false;
  for (const std::string& text : job.cases) {
    last = with_case(bench, bench.tested, text, 1, vary, true);
    if (last && last->state == State::failed) return last;
    has_passed = has_passed || !last;
  }
  return has_passed ? std::nullopt : last;
}

Ending longer_structs(const Bench& bench, const Job& job) {
  Proxy::get().manner.struct_growth = 1024;
  return blamed_on("longer struct", run_in_new_runtime(bench, job));
}

Ending kept_pointers(const Bench& bench, const Job& job) {
  Proxy::get().manner.spoils_arguments = true;
  return blamed_on("kept pointer", run_in_new_runtime(bench, job));
}

Ending run_at_once(Specimen& one, Specimen& other) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  const auto repeat = [end](Specimen* specimen) {
    Ending ending;
    for (int run = 0; !ending && (run < 8 || std::chrono::steady_clock::now() < end); ++run)
      ending = specimen->run();
    return ending;
  };
  std::future<Ending> aside = std::async(std::launch::async, repeat, &other);
  const Ending here = repeat(&one);
  const Ending there = aside.get();
  return here ? here : there;
}

Ending two_sessions(const Bench& bench, const Job& job) {
  const auto beside = [&](Specimen& one) {
    const auto take_turns = [&](Specimen& other) -> Ending {
      for (Specimen* specimen : {&one, &other, &one})
        if (Ending ending = specimen->run()) return ending;
      return run_at_once(one, other);
    };
    for (const std::string& text : job.cases)
      if (Ending ending = with_case(bench, bench.tested, text, 2, take_turns)) return ending;
    return one.run();
  };
  return blamed_on("shared state", with_case(bench, bench.tested, job.cases.back(), 1, beside));
}

struct Holding {
  const char* name;
  int64_t (*measure)();
  int64_t least;  ///< That one leak can be.
};

int64_t entries_of(const char* folder) {
  std::error_code ignored;
  return std::distance(std::filesystem::directory_iterator(folder, ignored), {});
}

int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

constexpr Holding all_holdings[] = {{"bytes", heap_bytes, 16},
                                    {"threads", [] { return entries_of("/proc/self/task"); }, 1},
                                    {"descriptors", [] { return entries_of("/proc/self/fd"); }, 1}};

// A cache fills up and stops growing. A leak grows in every round.
Ending find_leak(const char* cycle_name, Span<const Holding> holdings,
                 const std::function<Ending()>& cycle) {
  constexpr int rounds = 8;
  constexpr int64_t cycles = 3;
  std::array<int64_t, std::size(all_holdings)> held{};
  std::array<int64_t, std::size(all_holdings)> least_growth{};
  least_growth.fill(INT64_MAX);
  const Holding* leaking = holdings.data();
  for (int round = 0; round <= rounds && leaking; ++round) {
    for (int64_t i = 0; i < (round == 0 ? 1 : cycles); ++i)
      if (Ending ending = cycle()) return ending;
    leaking = nullptr;
    for (size_t i = 0; i < holdings.size(); ++i) {
      const int64_t now = holdings[i].measure();
      const int64_t growth = (now - std::exchange(held[i], now)) / cycles;
      if (round > 0) least_growth[i] = std::min(least_growth[i], growth);
      if (least_growth[i] >= holdings[i].least) leaking = &holdings[i];
    }
  }
  if (!leaking) return std::nullopt;
  return failure("leak", concat(leaking->name, " left behind by each ", cycle_name, ": ",
                                least_growth[leaking - holdings.data()], " or more"));
}

Ending leaks(const Bench& bench, const Job& job) {
  const Job first{job.check, {job.cases[0]}};
  return find_leak("session", all_holdings, [&] { return run_each(bench, bench.tested, first); });
}

// Bytes are left out: drivers keep some for each context or program, and no plugin can free those.
Ending shutdown(const Bench& bench, const Job& job) {
  return find_leak("runtime", Span<const Holding>(all_holdings).subspan(1),
                   [&] { return run_in_new_runtime(bench, job); });
}

Ending extensions(const Bench& bench, const Job& /*job*/) {
  const Result<Runtime> runtime = Runtime::create(bench.options);
  if (const Status loaded = runtime ? runtime->load_plugin(bench.backend) : runtime.error();
      !loaded)
    return failure("error", loaded.error().message());
  for (const char* id : {"nobody.knows/1", TENON_OPERATORS_ID "000", "tenon.operators", ""})
    if (Proxy::get().extension(id))
      return failure("unknown extension", concat("it gives a table for the id '", id, '\''));
  return std::nullopt;
}

}  // namespace

Outcome carry_out(const Bench& bench, const Job& job) {
  using Entry = std::pair<std::string_view, Ending (*)(const Bench&, const Job&)>;
  constexpr Entry all[] = {{checks::values, values},           {"open-shapes", open_shapes},
                           {"longer-structs", longer_structs}, {"kept-pointers", kept_pointers},
                           {"two-sessions", two_sessions},     {"leaks", leaks},
                           {"extensions", extensions},         {"shutdown", shutdown}};
  Proxy& proxy = Proxy::get();
  proxy.manner = {};
  proxy.fault.reset();
  proxy.may_work_in_place = false;
  proxy.spoilt.clear();
  return std::ranges::find(all, job.check, &Entry::first)->second(bench, job).value_or(Outcome());
}

}  // namespace tenon::cli::conform
