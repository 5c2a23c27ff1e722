// On x86 this reads CPUID itself, because GCC's __builtin_cpu_supports finds no features on
// processors whose vendor it does not know, such as Hygon's and Zhaoxin's.
#include "ukernels/cpu_features.hpp"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

namespace tenon::cpu {
namespace {

struct CpuidLeaf {
  /// A leaf that the processor lacks is all zeros.
  CpuidLeaf(unsigned leaf, unsigned subleaf) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// XCR0 tells which registers the operating system saves when it switches threads.
unsigned saved_registers() {
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

CpuFeatures read_cpu_features() {
  constexpr unsigned ymm_registers = 0x06;
  constexpr unsigned zmm_registers = 0xe6;
  const CpuidLeaf basic(1, 0);
  const CpuidLeaf extended(7, 0);
  const unsigned saved = has_all(basic.ecx, bit_OSXSAVE) ? saved_registers() : 0;
  CpuFeatures has;
  has.sse4 = has_all(basic.ecx, bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2);
  has.avx2 = has.sse4 && has_all(saved, ymm_registers) &&
             has_all(basic.ecx, bit_AVX | bit_FMA | bit_F16C) &&
             has_all(extended.ebx, bit_AVX2 | bit_BMI | bit_BMI2);
  has.avx512 = has.avx2 && has_all(saved, zmm_registers) &&
               has_all(extended.ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW);
  // Older Clang headers have the wrong value for bit_AVXVNNI.
  has.avx_vnni = has.avx2 && extended.eax >= 1 && has_all(CpuidLeaf(7, 1).eax, 1U << 4U);
  has.avx512_vnni = has.avx512 && has_all(extended.ecx, bit_AVX512VNNI);
  has.avx512_vbmi = has.avx512 && has_all(extended.ecx, bit_AVX512VBMI);
  return has;
}

}  // namespace

const CpuFeatures& cpu_features() {
  static const CpuFeatures features = read_cpu_features();
  return features;
}

}  // namespace tenon::cpu
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

const tenon::cpu::CpuFeatures& tenon::cpu::cpu_features() {
  // HWCAP_ASIMDDP and HWCAP2_I8MM, which older C libraries do not define.
  static const CpuFeatures features{.dotprod = (getauxval(AT_HWCAP) & 1U << 20U) != 0,
                                    .i8mm = (getauxval(AT_HWCAP2) & 1U << 13U) != 0};
  return features;
}
#else
const tenon::cpu::CpuFeatures& tenon::cpu::cpu_features() {
  static constexpr CpuFeatures none;
  return none;
}
#endif
