#pragma once

#include <tenon/cpp/plugin.hpp>

#include <atomic>

namespace tenon::test {

/// Logs an error if what was made through it has not all been handed back when it ends.
class Ledger {
 public:
  Ledger(Host host, const char* what) : host_(host), what_(what) {}
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() {
    if (live_ != 0) host_.log(TENON_LOG_ERROR, what_);
  }

  // Relaxed, so that the ledger hides no race from ThreadSanitizer.
  void lend() { live_.fetch_add(1, std::memory_order_relaxed); }
  void take_back() { live_.fetch_sub(1, std::memory_order_relaxed); }

  /// Stands in the ledger while it lives.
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
