#include <flatbuffers/flexbuffers.h>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// A map of numbers in the FlexBuffers format.
Result<std::map<std::string, double>> numbers_of(Bytes options) {
  // Copy the bytes, because FlexBuffers needs them aligned.
  const auto* first = reinterpret_cast<const uint8_t*>(options.data());
  const std::vector<uint8_t> bytes(first, first + options.size());
  std::vector<uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &visited) ||
      !flexbuffers::GetRoot(bytes).IsMap())
    return invalid("its options are damaged");
  const flexbuffers::Map map = flexbuffers::GetRoot(bytes).AsMap();
  std::map<std::string, double> numbers;
  for (size_t i = 0; i < map.size(); ++i)
    if (const flexbuffers::Reference value = map.Values()[i]; value.IsNumeric() || value.IsBool())
      numbers[map.Keys()[i].AsKey()] = value.AsDouble();
  return numbers;
}

Translation post_process(OpContext& op) {
  TENON_TRY_ASSIGN(auto options, numbers_of(op.custom_options()));
  options.try_emplace("detections_per_class", 100);
  const auto real = [&](const char* key) { return static_cast<float>(options[key]); };
  const auto integer = [&](const char* key) {
    return std::abs(options[key]) <= INT32_MAX ? static_cast<int64_t>(options[key]) : -1;
  };
  Values inputs = op.inputs();
  for (ValueId& input : inputs) input = op.converted(input, TENON_FLOAT32);
  return in_tenon_domain("DetectionPostProcess", inputs,
                         {{"classes", integer("num_classes")},
                          {"max_detections", integer("max_detections")},
                          {"classes_per_detection", integer("max_classes_per_detection")},
                          {"by_class", integer("use_regular_nms")},
                          {"detections_per_class", integer("detections_per_class")},
                          {"score_threshold", real("nms_score_threshold")},
                          {"iou_threshold", real("nms_iou_threshold")},
                          {"scales", std::vector{real("y_scale"), real("x_scale"), real("h_scale"),
                                                 real("w_scale")}}});
}

// V5 adds the soft_nms_sigma input and the selected_scores output to V4.
Translation suppress(OpContext& op, bool is_soft) {
  const auto real = [&](size_t index) { return op.converted(op.input(index), TENON_FLOAT32); };
  const ValueId softness = is_soft ? real(5) : op.scalar(0, TENON_FLOAT32);
  const Values chosen = op.add_with_outputs(
      3, in_tenon_domain("SoftNonMaxSuppression",
                         {real(0), real(1), op.index(2), real(3), real(4), softness}, {}));
  return identity_outputs(is_soft ? chosen : Values{chosen[0], chosen[2]});
}

}  // namespace

Translators detection_translators() {
  return {
      {Builtin::CUSTOM, post_process, "TFLite_Detection_PostProcess"},
      {Builtin::NON_MAX_SUPPRESSION_V4, with(suppress, false)},
      {Builtin::NON_MAX_SUPPRESSION_V5, with(suppress, true)},
  };
}

}  // namespace tenon::tflite
