// Warns once if the `reference` backend takes more than a tenth of a model's runs.
#pragma once

#include <algorithm>
#include <map>

#include "convert.hpp"

namespace tenon::python {

/// An observer that adds up one run's times, in nanoseconds.
struct ReferenceTimes {
  void operator()(const tenon_event& event) {
    const uint64_t time = event.end_ns - event.start_ns;
    whole += time;
    if (event.kind != TENON_EVENT_KERNEL || std::string_view(event.backend) != "reference") return;
    reference += time;
    by_operator[event.detail] += time;
  }

  uint64_t whole = 0;
  uint64_t reference = 0;
  std::map<std::string, uint64_t> by_operator;
};

/// Cold code can make a short kernel look slow, so a short run must be confirmed by the next ones.
class ReferenceWatch {
 public:
  bool is_watching() const { return runs_left_ > 0; }
  void stop() { runs_left_ = 0; }

  /// Returns the warning, if it is due now.
  std::optional<std::string> judge(const ReferenceTimes& times) {
    constexpr uint64_t certain_ns = 10'000'000;
    if (!is_watching()) return std::nullopt;
    const bool is_slow = 10 * times.reference > times.whole;
    if (is_slow && --runs_left_ > 0 && times.reference < certain_ns) return std::nullopt;
    stop();
    return is_slow ? std::optional(warning_for(times)) : std::nullopt;
  }

 private:
  static std::string warning_for(const ReferenceTimes& times) {
    constexpr size_t most_named = 5;
    const auto percentage = [&](uint64_t time) {
      return concat((200 * time + times.whole) / (2 * times.whole), '%');
    };
    std::multimap<uint64_t, std::string, std::greater<>> slowest;
    for (const auto& [op, time] : times.by_operator) slowest.emplace(time, op);
    std::string named;
    for (size_t count = 0; const auto& [time, op] : slowest)
      if (++count <= most_named) named += concat(count > 1 ? ", " : "", op, ' ', percentage(time));
    return concat("the slow 'reference' backend takes ", percentage(times.reference), " of a run (",
                  named, slowest.size() > most_named ? ", ..." : "",
                  "); Session.explain says why it has those nodes");
  }

  int runs_left_ = 3;
};

}  // namespace tenon::python
