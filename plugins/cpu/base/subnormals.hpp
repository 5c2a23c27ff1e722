#pragma once

#include <cstdint>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace tenon::cpu {

/// While it lives, this thread treats subnormal operands and results as zero. Many processors take
/// over a hundred cycles for each one otherwise. Start no thread meanwhile: it would inherit this.
class FlushToZero {
 public:
  explicit FlushToZero(bool is_wanted = true)
      : is_wanted_(is_wanted), saved_(is_wanted ? read() : 0) {
    if (is_wanted_) write(saved_ | flush_bits);
  }
  ~FlushToZero() {
    if (is_wanted_) write(saved_);
  }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

 private:
#ifdef __SSE__
  static constexpr uint64_t flush_bits = 0x8040;  // FTZ and DAZ, in MXCSR.
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr uint64_t flush_bits = 1U << 24U;  // FZ, in FPCR.
  static uint64_t read() {
    uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void write(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
  static constexpr uint64_t flush_bits = 0;
  static uint64_t read() { return 0; }
  static void write(uint64_t /*bits*/) {}
#endif

  bool is_wanted_;
  uint64_t saved_;
};

}  // namespace tenon::cpu
