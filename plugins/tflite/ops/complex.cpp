// Complex tensors, which are stored as (real, imaginary) pairs along a last axis, and RFFT2D.
#include <algorithm>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

using Role = OpContext::Role;

constexpr Builtin made_for_complex[] = {Builtin::COMPLEX_ABS, Builtin::IMAG, Builtin::REAL,
                                        Builtin::RFFT2D};
// These can be applied to the real and imaginary parts separately.
constexpr Builtin partwise[] = {
    Builtin::ADD,           Builtin::ADD_N,  Builtin::BROADCAST_TO, Builtin::CONCATENATION,
    Builtin::EXPAND_DIMS,   Builtin::GATHER, Builtin::GATHER_ND,    Builtin::NEG,
    Builtin::PACK,          Builtin::PAD,    Builtin::RANK,         Builtin::RESHAPE,
    Builtin::REVERSE_V2,    Builtin::SELECT, Builtin::SELECT_V2,    Builtin::SHAPE,
    Builtin::SLICE,         Builtin::SPLIT,  Builtin::SPLIT_V,      Builtin::SQUEEZE,
    Builtin::STRIDED_SLICE, Builtin::SUB,    Builtin::SUM,          Builtin::TILE,
    Builtin::TRANSPOSE,     Builtin::UNPACK, Builtin::ZEROS_LIKE};

constexpr int64_t real = 0;
constexpr int64_t imaginary = 1;

NewNode part_of(OpContext& op, size_t index, int64_t part) {
  return gather(op.input(index), op.number(part), -1);
}

NewNode paired(OpContext& op, ValueId real_part, ValueId imaginary_part) {
  return join({op.add(op.unsqueeze(real_part, {-1})), op.add(op.unsqueeze(imaginary_part, {-1}))},
              -1);
}

Translation take_part(OpContext& op, int64_t part) { return part_of(op, 0, part); }

Translation magnitude(OpContext& op) { return reduce("ReduceL2", op.input(0), op.list({-1})); }

// The last two axes are cropped or padded to fft_length. The last keeps half of its spectrum.
Translation real_fourier_transform(OpContext& op) {
  const ValueId lengths = op.index_list(1);
  const ValueId rows =
      op.add({"DFT",
              {op.add(op.unsqueeze(op.input(0), {-1})), op.item(lengths, 1), op.number(-2)},
              {{"onesided", int64_t{1}}}});
  // A 1-D transform is converted as one of single rows, for which the second DFT would change
  // nothing.
  const Dims known = op.known_ints(op.input(1)).value_or(Dims());
  const size_t rank = op.type(rows).dims.size();
  if (!known.empty() && known[0] == 1 && rank >= 3 && op.dim(rows, rank - 3) == 1)
    return identity(rows);
  return NewNode{"DFT", {rows, op.item(lengths, 0), op.number(-3)}};
}

Translation multiply(OpContext& op) {
  const auto product = [&](int64_t left, int64_t right) {
    return op.add({"Mul", {op.add(part_of(op, 0, left)), op.add(part_of(op, 1, right))}});
  };
  return paired(op, op.add({"Sub", {product(real, real), product(imaginary, imaginary)}}),
                op.add({"Add", {product(real, imaginary), product(imaginary, real)}}));
}

Translation cast_complex(OpContext& op) {
  const tenon_element element = op.output_type().element;
  if (!op.is_complex(Role::outputs, 0)) return cast(op.add(part_of(op, 0, real)), element);
  if (op.is_complex(Role::inputs, 0)) return cast(op.input(0), element);
  const ValueId zeros = op.add({"Expand", {op.scalar(0, element), op.shape(op.input(0))}});
  return paired(op, op.converted(op.input(0), element), zeros);
}

Result<Values> apply_to_part(OpContext& op, const OpTranslator& translator, int64_t part) {
  Values inputs = op.inputs();
  for (size_t i = 0; i < inputs.size(); ++i)
    if (op.is_complex(Role::inputs, i)) inputs[i] = op.add(part_of(op, i, part));
  TENON_TRY(op.status());
  OpContext on_part = op.on_parts(std::move(inputs));
  return on_part.finish(translator.translate(on_part));
}

}  // namespace

Translation translate_complex(OpContext& op, const OpTranslator& translator) {
  if (std::ranges::count(made_for_complex, translator.code) != 0) return translator.translate(op);
  if (translator.code == Builtin::MUL) return multiply(op);
  if (translator.code == Builtin::CAST) return cast_complex(op);
  if (std::ranges::count(partwise, translator.code) == 0)
    return unsupported("it is not supported on complex numbers");
  TENON_TRY_ASSIGN(const Values reals, apply_to_part(op, translator, real));
  if (!op.is_complex(Role::outputs, 0)) return identity_outputs(reals);
  TENON_TRY_ASSIGN(const Values imaginaries, apply_to_part(op, translator, imaginary));
  std::vector<NewNode> outputs;
  outputs.reserve(reals.size());
  for (size_t i = 0; i < reals.size(); ++i) outputs.push_back(paired(op, reals[i], imaginaries[i]));
  return outputs;
}

Translators complex_translators() {
  return {
      {Builtin::COMPLEX_ABS, magnitude},
      {Builtin::IMAG, with(take_part, imaginary)},
      {Builtin::REAL, with(take_part, real)},
      {Builtin::RFFT2D, real_fourier_transform},
  };
}

}  // namespace tenon::tflite
