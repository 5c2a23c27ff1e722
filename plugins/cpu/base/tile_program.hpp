#pragma once

#include <tenon/cpp/strides.hpp>

#include <functional>

#include "base/machine.hpp"
#include "ukernels/elementwise/kernels.hpp"

namespace tenon::cpu {

/// A sequence of elementwise microkernels that runs on one tile after another, so that the values
/// between them stay in the L1 cache. A TileBuilder makes one.
class TileProgram {
 public:
  static constexpr size_t max_inputs = 24;
  using Kernel = std::function<void(const Tile&)>;

  /// `out` may be an input of its shape and element size.
  void run(const Machine& machine, const void* const* inputs, void* out) const;
  /// Runs on `size` elements on this thread. The program's inputs must not be broadcast.
  void run_on(const void* const* inputs, void* out, size_t size) const;

  size_t input_element_size() const { return inputs_[0].element_size; }
  size_t output_element_size() const { return output_element_size_; }

 private:
  friend class TileBuilder;

  /// The size of the buffers on the stack. The most values that can be live fit with 64 elements.
  static constexpr size_t buffer_bytes = 32'768;
  /// The first regions of memory that a Place can be in. The inputs follow them.
  enum Region : uint8_t { buffers, scalars, output, first_input };
  struct Place {
    size_t region = buffers;
    size_t offset = 0;
  };
  struct Step {
    Kernel kernel;
    std::array<Place, 3> in;
    Place out;
  };
  struct Input {
    size_t element_size;
    /// Where a tile of it is expanded to, if it is broadcast within a tile.
    std::optional<size_t> buffer{};
    bool is_scalar = false;  ///< Within a tile, and for kernels that all take scalars.
  };
  struct alignas(64) Scalar {
    std::array<std::byte, 8 * Tile::scalar_copies> copies;
  };
  struct Regions;
  using Axis = LoopAxis<max_inputs>;

  void run_tiles(const void* const* inputs, void* out, size_t begin, size_t end) const;
  void expand(size_t input, const std::byte* from, size_t rows, size_t columns,
              std::byte* to) const;
  size_t offset_of_plane(size_t input, size_t plane) const;
  void run_steps(const Regions& regions, size_t size) const;

  const ElementwiseKernels* kernels_ = nullptr;
  std::vector<Step> steps_;
  std::vector<Input> inputs_;
  std::vector<Scalar> scalars_;
  size_t output_element_size_ = 0;
  /// A tile is part of a row or several whole rows, so it is contiguous in the output.
  std::vector<Axis> outer_;
  Axis rows_;
  Axis columns_;
  size_t capacity_ = 0;  ///< How many elements a buffer holds.
  size_t tile_rows_ = 1;
  size_t tile_columns_ = 1;
  size_t tiles_across_ = 0;
  size_t tiles_down_ = 0;
  size_t tile_count_ = 0;
};

}  // namespace tenon::cpu
