#pragma once

#include <tenon/cpp/plugin.hpp>

#include <atomic>

namespace tenon::test {

/// A leak detector: counts live objects, and logs `what` as an error if any outlive it.
class Ledger {
 public:
  Ledger(Host host, const char* what) : host_(host), what_(what) {}
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() {
    if (live_ != 0) host_.log(TENON_LOG_ERROR, what_);
  }

  // Relaxed ordering adds no synchronisation that could hide a race from ThreadSanitizer.
  void lend() { live_.fetch_add(1, std::memory_order_relaxed); }
  void take_back() { live_.fetch_sub(1, std::memory_order_relaxed); }

  /// Counts as one live object for its lifetime.
  class Entry {
   public:
    explicit Entry(Ledger& ledger) : ledger_(&ledger) { ledger.lend(); }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { ledger_->take_back(); }

   private:
    Ledger* ledger_;
  };

 private:
  Host host_;
  const char* what_;
  std::atomic<int> live_ = 0;
};

}  // namespace tenon::test
