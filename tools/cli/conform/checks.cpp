#include "conform/checks.hpp"

#include <malloc.h>
#include <tenon/operators.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "conform/proxy.hpp"

namespace tenon::cli::conform {
namespace {

using MaybeOutcome = std::optional<Outcome>;

/// Prepares the case and passes it to `use`, or returns the outcome that prevented that.
template <class Use>
MaybeOutcome with_case(const TestContext& context, const Runtime& runtime, const std::string& text,
                       uint32_t seed, const Use& use, bool is_dynamic = false) {
  OrOutcome<CaseRunner> prepared = CaseRunner::prepare(context, runtime, text, seed, is_dynamic);
  if (auto* runner = std::get_if<CaseRunner>(&prepared)) return use(*runner);
  return std::get<Outcome>(prepared);
}

MaybeOutcome run_each(const TestContext& context, const Runtime& runtime, const Job& job) {
  for (const std::string& text : job.cases)
    if (MaybeOutcome outcome = with_case(context, runtime, text, 1, std::mem_fn(&CaseRunner::run)))
      return outcome;
  return std::nullopt;
}

MaybeOutcome run_in_new_runtime(const TestContext& context, const Job& job) {
  const Result<Runtime> runtime = Runtime::create(context.options);
  const Status loaded = runtime ? runtime->load_plugin(context.backend) : runtime.error();
  return loaded ? run_each(context, *runtime, job) : failure("error", loaded.error().message());
}

/// Labels any failure as `fault`, since these cases have already passed the values check.
MaybeOutcome blamed_on(const char* fault, MaybeOutcome outcome) {
  if (outcome && outcome->state == State::failed) outcome->fault = fault;
  return outcome;
}

MaybeOutcome check_values(const TestContext& context, const Job& job) {
  Proxy& proxy = Proxy::get();
  proxy.mode.guards_operands = true;
  return with_case(
      context, context.tested, job.cases[0], 1, [&](CaseRunner& runner) -> MaybeOutcome {
        if (MaybeOutcome outcome = runner.run()) return outcome;
        if (MaybeOutcome outcome = runner.change_inputs()) return outcome;
        if (MaybeOutcome outcome = runner.run()) {
          if (outcome->fault != "wrong value" || runner.run_in_new_session()) return outcome;
          return failure("stale data",
                         "a second run still uses the first one's inputs: " + outcome->detail);
        }
        proxy.mode.works_in_place = true;
        if (MaybeOutcome outcome = proxy.may_work_in_place ? runner.run() : std::nullopt)
          return failure("unsafe in place",
                         "with an output over the input that it may overwrite: " + outcome->detail);
        return Outcome{.size = runner.input_size()};
      });
}

// Runs each shape twice, to check that its cached executable is still valid.
MaybeOutcome check_open_shapes(const TestContext& context, const Job& job) {
  Proxy::get().mode.guards_operands = true;
  const bool may_broadcast = job.cases[0].find(TENON_DOMAIN_TENON ".") == std::string::npos;
  const auto vary = [&](CaseRunner& runner) -> MaybeOutcome {
    for (const int64_t growth : {0, 3, 0, 3}) {
      if (runner.change_inputs({growth})) return Outcome{State::invalid};
      if (MaybeOutcome outcome = runner.run()) return blamed_on("stale shape", outcome);
    }
    for (const size_t broadcast_input : {0, 1}) {
      if (!may_broadcast || runner.change_inputs({0, broadcast_input})) continue;
      if (MaybeOutcome outcome = runner.run()) return blamed_on("open broadcast", outcome);
    }
    return std::nullopt;
  };
  MaybeOutcome last;
  bool has_passed = false;
  for (const std::string& text : job.cases) {
    last = with_case(context, context.tested, text, 1, vary, true);
    if (last && last->state == State::failed) return last;
    has_passed = has_passed || !last;
  }
  return has_passed ? std::nullopt : last;
}

MaybeOutcome check_longer_structs(const TestContext& context, const Job& job) {
  Proxy::get().mode.struct_growth = 1024;
  return blamed_on("longer struct", run_in_new_runtime(context, job));
}

MaybeOutcome check_kept_pointers(const TestContext& context, const Job& job) {
  Proxy::get().mode.poisons_arguments = true;
  return blamed_on("kept pointer", run_in_new_runtime(context, job));
}

MaybeOutcome run_at_once(CaseRunner& one, CaseRunner& other) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  const auto repeat = [end](CaseRunner* runner) {
    MaybeOutcome outcome;
    for (int run = 0; !outcome && (run < 8 || std::chrono::steady_clock::now() < end); ++run)
      outcome = runner->run();
    return outcome;
  };
  std::future<MaybeOutcome> aside = std::async(std::launch::async, repeat, &other);
  const MaybeOutcome here = repeat(&one);
  const MaybeOutcome there = aside.get();
  return here ? here : there;
}

MaybeOutcome check_two_sessions(const TestContext& context, const Job& job) {
  const auto run_with_others = [&](CaseRunner& one) {
    const auto take_turns = [&](CaseRunner& other) -> MaybeOutcome {
      for (CaseRunner* runner : {&one, &other, &one})
        if (MaybeOutcome outcome = runner->run()) return outcome;
      return run_at_once(one, other);
    };
    for (const std::string& text : job.cases)
      if (MaybeOutcome outcome = with_case(context, context.tested, text, 2, take_turns))
        return outcome;
    return one.run();
  };
  return blamed_on("shared state",
                   with_case(context, context.tested, job.cases.back(), 1, run_with_others));
}

struct Resource {
  const char* name;
  int64_t (*measure)();
  int64_t least;  ///< The smallest growth per cycle that counts as a leak.
};

int64_t entries_of(const char* folder) {
  std::error_code ignored;
  return std::distance(std::filesystem::directory_iterator(folder, ignored), {});
}

int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

constexpr Resource all_resources[] = {
    {"bytes", heap_bytes, 16},
    {"threads", [] { return entries_of("/proc/self/task"); }, 1},
    {"descriptors", [] { return entries_of("/proc/self/fd"); }, 1}};

// Reports only a resource that grows in every round, because a cache stops growing once full.
MaybeOutcome find_leak(const char* cycle_name, Span<const Resource> resources,
                       const std::function<MaybeOutcome()>& cycle) {
  constexpr int rounds = 8;
  constexpr int64_t cycles = 3;
  std::array<int64_t, std::size(all_resources)> held{};
  std::array<int64_t, std::size(all_resources)> min_growth{};
  min_growth.fill(INT64_MAX);
  const Resource* leaking = resources.data();
  for (int round = 0; round <= rounds && leaking; ++round) {
    for (int64_t i = 0; i < (round == 0 ? 1 : cycles); ++i)
      if (MaybeOutcome outcome = cycle()) return outcome;
    leaking = nullptr;
    for (size_t i = 0; i < resources.size(); ++i) {
      const int64_t now = resources[i].measure();
      const int64_t growth = (now - std::exchange(held[i], now)) / cycles;
      if (round > 0) min_growth[i] = std::min(min_growth[i], growth);
      if (min_growth[i] >= resources[i].least) leaking = &resources[i];
    }
  }
  if (!leaking) return std::nullopt;
  return failure("leak", concat(leaking->name, " left behind by each ", cycle_name, ": ",
                                min_growth[leaking - resources.data()], " or more"));
}

MaybeOutcome check_leaks(const TestContext& context, const Job& job) {
  const Job first{job.check, {job.cases[0]}};
  return find_leak("session", all_resources,
                   [&] { return run_each(context, context.tested, first); });
}

// Heap bytes are not checked: GPU drivers keep some for each context, which no plugin can free.
MaybeOutcome check_shutdown(const TestContext& context, const Job& job) {
  return find_leak("runtime", Span<const Resource>(all_resources).subspan(1),
                   [&] { return run_in_new_runtime(context, job); });
}

MaybeOutcome check_extensions(const TestContext& context, const Job& /*job*/) {
  const Result<Runtime> runtime = Runtime::create(context.options);
  if (const Status loaded = runtime ? runtime->load_plugin(context.backend) : runtime.error();
      !loaded)
    return failure("error", loaded.error().message());
  for (const char* id : {"nobody.knows/1", TENON_OPERATORS_ID "000", "tenon.operators", ""})
    if (Proxy::get().extension(id))
      return failure("unknown extension", concat("it gives a table for the id '", id, '\''));
  return std::nullopt;
}

}  // namespace

Outcome run_check(const TestContext& context, const Job& job) {
  using Entry = std::pair<std::string_view, MaybeOutcome (*)(const TestContext&, const Job&)>;
  constexpr Entry all[] = {
      {checks::values, check_values},           {"open-shapes", check_open_shapes},
      {"longer-structs", check_longer_structs}, {"kept-pointers", check_kept_pointers},
      {"two-sessions", check_two_sessions},     {"leaks", check_leaks},
      {"extensions", check_extensions},         {"shutdown", check_shutdown}};
  Proxy& proxy = Proxy::get();
  proxy.mode = {};
  proxy.fault.reset();
  proxy.may_work_in_place = false;
  proxy.poisoned.clear();
  return std::ranges::find(all, job.check, &Entry::first)->second(context, job).value_or(Outcome());
}

}  // namespace tenon::cli::conform
