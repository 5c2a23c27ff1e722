#pragma once

#include "ops/lines/line_tiles.hpp"

namespace tenon::cpu {

/// Reduces any axes of a dense tensor, with one or more passes per group of adjacent axes. The
/// passes depend only on the shape, so results do not depend on the number of threads.
class Reducer {
 public:
  struct Method {
    Reduction function;
    tenon_element element;  ///< The type that it computes in.
    /// For float32 only. A mean of another type divides in `store`.
    bool is_mean = false;
    std::optional<TileProgram> load{};
    std::optional<TileProgram> store{};
  };

  /// Takes the input's shape and the "axes" attribute from the head node.
  static Result<Reducer> create(const Request& request, const Method& method);

  void run(const RunArgs& args) const;

 private:
  struct Pass {
    LineTiles tiles;
    /// In the last pass of a mean over a group of axes, the shape before its first pass.
    std::optional<LineShape> averaged;
    size_t scratch = 0;  ///< Holds the results of every pass but the last.
  };

  Status add_passes(const Request& request, const Method& method, LineShape shape, bool is_last);

  std::vector<Pass> passes_;
};

}  // namespace tenon::cpu
