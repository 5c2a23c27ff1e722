// Prints one core's peak GFLOP/s, measured with fused multiply-adds on its widest vectors.
#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

constexpr int chains = 12;  // Enough to hide the FMA latency, and few enough to stay in registers.
constexpr int iterations = 1'000'000;

// Returns the number of floating-point operations.
template <class Vector>
[[gnu::always_inline]] inline double multiply_and_add() {
  constexpr int lanes = sizeof(Vector) / sizeof(float);
  volatile float unknown = 0.5F;
  const Vector half = Vector{} + unknown;
  Vector sums[chains];
  for (Vector& sum : sums) sum = Vector{} + unknown;
  for (int iteration = 0; iteration < iterations; ++iteration) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * half + half;
  }
  for (const Vector& sum : sums)
    for (int lane = 0; lane < lanes; ++lane) unknown = sum[lane];
  return 2.0 * lanes * chains * iterations;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double with_avx512() { return multiply_and_add<Floats16>(); }
[[gnu::target("avx2,fma")]] double with_avx2() { return multiply_and_add<Floats8>(); }
#endif

double with_widest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return with_avx512();
  if (__builtin_cpu_supports("avx2")) return with_avx2();
#endif
  return multiply_and_add<Floats4>();
}

}  // namespace

int main() {
  double rates[51];
  for (double& rate : rates) {
    const auto start = std::chrono::steady_clock::now();
    const double operations = with_widest();
    rate =
        operations /
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(rates);
  std::printf("%.2f\n", rates[std::size(rates) / 2]);
}
