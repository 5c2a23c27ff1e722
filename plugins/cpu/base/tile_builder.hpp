#pragma once

#include "base/activation.hpp"
#include "base/tile_program.hpp"
#include "ukernels/integer/kernels.hpp"

namespace tenon::cpu {

/// A value in a TileProgram.
struct Slot {
  size_t index = 0;
  tenon_element element = TENON_UNDEFINED;
};

bool is_floating(tenon_element element);
bool is_signed_integer(tenon_element element);
/// Whether TileBuilder::cast takes these types. It lacks a few rare pairs that would round twice.
bool can_cast(tenon_element from, tenon_element to);
/// The type that an integer or bool is computed in if there is no kernel for its own.
tenon_element widened(tenon_element element);

/// Builds a TileProgram. It folds constants, and replaces any function from one 8-bit quantised
/// value to another with a lookup table.
class TileBuilder {
 public:
  /// `dims` is the shape of the output. The default is for TileProgram::run_on.
  explicit TileBuilder(const SimdKernels& simd, DimsView dims = {});

  const SimdKernels& simd() const { return *simd_; }

  /// Adds the program's next input, which is broadcast from `dims`.
  Slot input(tenon_element element, DimsView dims = {});
  Slot scalar(tenon_element element, const void* bytes);
  /// `number` must be exact in the type, which must not be a 16-bit float.
  Slot constant(tenon_element element, double number);

  /// The operands have one type, apart from the condition of a select.
  Slot apply(Function function, std::initializer_list<Slot> operands);
  Slot apply(const Activation& activation, Slot x);
  /// A kernel of several operands must take scalars.
  Slot apply(TileProgram::Kernel kernel, tenon_element result, Span<const Slot> operands);
  Slot cast(Slot x, tenon_element to);
  /// Casts an int32 or int64 to a narrower integer type, saturating.
  Slot saturate(Slot x, tenon_element to);
  Slot dequantize(Slot x, const Encoding& encoding);
  Slot quantize(Slot x, const Encoding& encoding, tenon_element to);
  /// Whether a function of these two can be a lookup table.
  bool can_tabulate(Slot a, Slot b) const;

  TileProgram finish(Slot result) &&;

 private:
  /// An input, a constant or the result of a step.
  struct Definition {
    size_t element_size;
    TileProgram::Kernel kernel{};
    std::vector<size_t> operands{};
    std::optional<size_t> input{};
    bool is_constant = false;
    bool is_float_product = false;
    /// If set, this depends only on that slot's byte, and `known` has the result for each byte.
    std::optional<size_t> source{};
    std::vector<uint64_t> known{};  ///< For a constant, its copies.
  };

  /// A table takes longer to make than a small tensor takes to compute.
  bool pays_to_tabulate() const { return element_count(dims_) >= 64; }
  Slot define(Definition definition, tenon_element element);
  Slot copy_of(Slot x);
  void evaluate(Definition& step) const;
  std::vector<size_t> last_uses(size_t result) const;
  void choose_tiles(size_t capacity);
  void place_inputs(const std::vector<size_t>& last_use, size_t first_offset);

  const SimdKernels* simd_;
  Dims dims_;
  std::vector<Definition> slots_;
  std::vector<Dims> strides_;
  TileProgram program_;
};

}  // namespace tenon::cpu
