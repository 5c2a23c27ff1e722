#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

Translation softmax(OpContext& op) {
  const float beta = op.options<format::Softmax>().beta();
  if (beta == 1) return NewNode{"Softmax", {op.input(0)}};
  return NewNode{"Softmax", {op.add({"Mul", {op.input(0), op.scalar(beta)}})}};
}

Translation l2_normalization(OpContext& op) {
  const ValueId norm = op.add({"ReduceL2", {op.input(0), op.list({-1})}});
  return op.activated({"Div", {op.input(0), op.add({"Max", {norm, op.scalar(1e-6F)}})}},
                      op.options<format::L2Norm>().activation());
}

// ONNX takes the mean of the squares where TFLite takes their sum.
Translation local_response_normalization(OpContext& op) {
  const auto& options = op.options<format::LocalResponseNorm>();
  const int64_t size = 2 * int64_t{options.radius()} + 1;
  const ValueId planes = op.add({"LRN",
                                 {op.add(transpose(op.input(0), {0, 3, 1, 2}))},
                                 {{"size", size},
                                  {"alpha", options.alpha() * static_cast<float>(size)},
                                  {"beta", options.beta()},
                                  {"bias", options.bias()}}});
  return transpose(planes, {0, 2, 3, 1});
}

// data / sqrt(mean(data^2) + epsilon)
ValueId normalized(OpContext& op, ValueId data, ValueId axes, float epsilon) {
  const ValueId mean = op.add({"ReduceMean", {op.add({"Mul", {data, data}}), axes}});
  return op.add({"Div", {data, op.add({"Sqrt", {op.add({"Add", {mean, op.scalar(epsilon)}})}})}});
}

// A 4-D input is NHWC, but a 3-D one is [batch, channels, length].
Translation instance_norm(OpContext& op) {
  const auto& options = op.options<format::InstanceNorm>();
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  if (rank != 3 && rank != 4) return unsupported("only inputs of rank 3 and 4 are supported");
  const ValueId axes = op.list(rank == 4 ? Dims{1, 2} : Dims{2});
  const auto by_channel = [&](size_t index) {
    return rank == 4 ? op.input(index) : op.add(reshape(op.input(index), op.list({-1, 1})));
  };
  const ValueId centered =
      op.add({"Sub", {op.input(0), op.add({"ReduceMean", {op.input(0), axes}})}});
  const float epsilon = options.epsilon() == 0 ? 1e-5F : options.epsilon();
  const ValueId scaled = op.add({"Mul", {normalized(op, centered, axes, epsilon), by_channel(1)}});
  return op.activated({"Add", {scaled, by_channel(2)}}, options.activation());
}

Translation rms_norm(OpContext& op) {
  const float epsilon = op.options<format::RmsNorm>().epsilon();
  const ValueId unit = normalized(op, op.input(0), op.list({-1}), epsilon == 0 ? 1e-6F : epsilon);
  return NewNode{"Mul", {unit, op.input(1)}};
}

// Rotates pairs of elements of the last axis. Inputs 1 and 2 are the sines and the cosines.
Translation rope(OpContext& op) {
  const bool pairs_halves = op.options<format::Rope>().pairing() == format::Pairing::HALVES;
  const ValueId data = op.input(0);
  const ValueId split = op.list(pairs_halves ? Dims{2, -1} : Dims{-1, 2});
  const ValueId pairs = op.add(reshape(data, op.add(join({op.subshape(data, 0, -1), split}))));
  const ValueId signs = op.constant(std::vector{-1.0F, 1.0F}, pairs_halves ? Dims{2, 1} : Dims{2});
  const ValueId swapped = op.add(gather(pairs, op.list({1, 0}), pairs_halves ? -2 : -1));
  const ValueId turned = op.add({"Mul", {swapped, op.converted(signs, op.element(data))}});
  return NewNode{"Add",
                 {op.add({"Mul", {op.add(reshape(turned, op.shape(data))), op.input(1)}}),
                  op.add({"Mul", {data, op.input(2)}})}};
}

}  // namespace

Translators normalization_translators() {
  return {
      {Builtin::INSTANCE_NORM, instance_norm},
      {Builtin::L2_NORMALIZATION, l2_normalization},
      {Builtin::LOCAL_RESPONSE_NORMALIZATION, local_response_normalization},
      {Builtin::LOG_SOFTMAX, same_as("LogSoftmax")},
      {Builtin::RMS_NORM, rms_norm},
      {Builtin::ROPE, rope},
      {Builtin::SOFTMAX, softmax},
  };
}

}  // namespace tenon::tflite
