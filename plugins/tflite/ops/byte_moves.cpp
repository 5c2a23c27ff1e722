// Operators that copy stored integers, and so ignore any difference between their operands' scales.
#include <algorithm>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// CONCATENATION is not among them: LiteRT rescales its uint8 inputs.
bool copies_stored_integers(Builtin code) {
  using enum Builtin;
  constexpr Builtin codes[] = {BATCH_TO_SPACE_ND,
                               BROADCAST_TO,
                               DEPTH_TO_SPACE,
                               DYNAMIC_UPDATE_SLICE,
                               EMBEDDING_LOOKUP,
                               EXPAND_DIMS,
                               FILL,
                               GATHER,
                               GATHER_ND,
                               MIRROR_PAD,
                               PACK,
                               PAD,
                               PADV2,
                               RESHAPE,
                               RESIZE_NEAREST_NEIGHBOR,
                               REVERSE_SEQUENCE,
                               REVERSE_V2,
                               SELECT,
                               SELECT_V2,
                               SLICE,
                               SPACE_TO_BATCH_ND,
                               SPACE_TO_DEPTH,
                               SPLIT,
                               SPLIT_V,
                               SQUEEZE,
                               STRIDED_SLICE,
                               TILE,
                               TOPK_V2,
                               TRANSPOSE,
                               UNPACK};
  return std::ranges::count(codes, code) > 0;
}

NewNode reinterpret(ValueId value) {
  return {.op = "Reinterpret", .inputs = {value}, .domain = TENON_DOMAIN_TENON};
}

bool is_per_axis(const TensorType& type) {
  return type.quantization && type.quantization->scales.size() > 1;
}

}  // namespace

Translation translate_byte_move(OpContext& op, const OpTranslator& translator) {
  TensorType common = op.output_type();
  const bool is_narrow = common.element == TENON_INT8 || common.element == TENON_UINT8 ||
                         common.element == TENON_INT16;
  if (!is_narrow || !copies_stored_integers(translator.code)) return translator.translate(op);
  const bool stays_per_axis = is_per_axis(common) && is_per_axis(op.type(op.input(0)));
  if (stays_per_axis && translator.code == Builtin::TRANSPOSE) return translator.translate(op);
  if (is_per_axis(common)) common.quantization.reset();

  // A plain integer that is not the first input is an index.
  const auto differs = [&](const TensorType& type, size_t index) {
    return type.element == common.element && (type.quantization || index == 0) &&
           !has_same_quantization(type, common);
  };
  Values inputs = op.inputs();
  for (size_t i = 0; i < inputs.size(); ++i)
    if (inputs[i] && differs(op.type(inputs[i]), i))
      inputs[i] = op.add_like(common, reinterpret(inputs[i]));
  bool outputs_differ = false;
  for (size_t i = 0; i < op.output_count(); ++i) outputs_differ |= differs(op.output_type(i), 0);

  OpContext moved = op.with_quantization(std::move(inputs), common);
  Translation translation = translator.translate(moved);
  if (!outputs_differ) return translation;
  TENON_TRY_ASSIGN(const Values outputs, moved.finish(std::move(translation)));
  std::vector<NewNode> nodes;
  nodes.reserve(outputs.size());
  for (const ValueId output : outputs) nodes.push_back(reinterpret(output));
  return OutputNodes(std::move(nodes));
}

}  // namespace tenon::tflite
