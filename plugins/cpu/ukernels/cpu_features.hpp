#pragma once

namespace tenon::cpu {

/// The instruction sets that both the processor and the operating system support. Each of the first
/// three stands for all the extensions that Highway's target of that name uses.
struct CpuFeatures {
  bool sse4 = false;
  bool avx2 = false;
  bool avx512 = false;
  bool avx_vnni = false;
  bool avx512_vnni = false;
  bool dotprod = false;
  bool i8mm = false;
  bool avx512_vbmi = false;
};

const CpuFeatures& cpu_features();

}  // namespace tenon::cpu
