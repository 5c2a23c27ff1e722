#include "workload/recording.hpp"

#include <algorithm>
#include <bit>

#include "base/files.hpp"
#include "reports/json_reports.hpp"

namespace tenon::cli {
namespace {

/// A loop or a stream can produce any number of steps, and trace viewers reject very large files.
constexpr size_t max_slices = 500'000;

}  // namespace

void Recording::start_run() {
  ++run_count_;
  slices_.clear();
  slices_dropped_ = 0;
  for (auto& [key, totals] : steps_) {
    totals.ms.push_back(0);
    totals.calls = totals.bytes = 0;
  }
}

void Recording::add(const tenon_event& event) {
  if (event.kind != TENON_EVENT_KERNEL && event.kind != TENON_EVENT_TRANSFER) return;
  const Step seen{event.kind == TENON_EVENT_TRANSFER, event.name, event.detail, event.backend};
  auto& [key, totals] = *steps_.try_emplace({seen, std::bit_cast<uintptr_t>(event.name)}).first;
  totals.ms.resize(run_count_);
  totals.ms.back() += static_cast<double>(event.end_ns - event.start_ns) / 1e6;
  ++totals.calls;
  totals.bytes += event.bytes;
  if (slices_.size() < max_slices) {
    slices_.push_back({&key.first, event.bytes, event.start_ns, event.end_ns, event.thread});
  } else {
    ++slices_dropped_;
  }
}

std::vector<StepTime> Recording::step_times() const {
  std::vector<StepTime> times;
  double whole_ms = 0;
  for (auto [key, totals] : steps_) {
    std::ranges::sort(totals.ms);
    times.push_back({key.first, totals.calls, totals.bytes, quantile(totals.ms, 0.5)});
    whole_ms += times.back().ms;
  }
  for (StepTime& time : times) time.share = whole_ms > 0 ? time.ms / whole_ms : 0;
  std::ranges::stable_sort(times, std::greater(), &StepTime::ms);
  return times;
}

Status Recording::write_trace(const std::string& path, const std::string& model,
                              Strings& notes) const {
  if (slices_dropped_ > 0)
    notes.push_back(concat(path, " holds only the first ", slices_.size(), " of ",
                           slices_.size() + slices_dropped_, " steps"));
  return write_file(path, {to_trace(slices_, model)}).context("cannot write ", path);
}

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const double step = sorted[std::min(below + 1, sorted.size() - 1)] - sorted[below];
  return sorted[below] + step * (position - static_cast<double>(below));
}

}  // namespace tenon::cli
