#pragma once

#include "build_options.hpp"

namespace tenon::cpu {

/// Returns null unless `-Doperators` keeps one of `operators`, so that the linker drops the kernel.
template <class Kernel>
consteval Kernel* kept_for(Kernel* kernel, std::initializer_list<std::string_view> operators) {
  return std::ranges::any_of(operators, [](std::string_view op) { return is_kept(op); }) ? kernel
                                                                                         : nullptr;
}

}  // namespace tenon::cpu
