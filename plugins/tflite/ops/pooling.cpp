#include <cmath>

#include "ops/window.hpp"

namespace tenon::tflite {
namespace {

NewNode pooling(const char* name, ValueId data, const format::Pool2D& options) {
  return windowed_node(name, {data}, {options.padding(), {options.stride_h(), options.stride_w()}},
                       {auto_pad(options.padding()),
                        {"kernel_shape", Dims{options.window_h(), options.window_w()}}});
}

Translation pool(OpContext& op, const char* name) {
  const auto& options = op.options<format::Pool2D>();
  return op.activated(pooling(name, op.input(0), options), options.activation());
}

Translation l2_pool(OpContext& op) {
  const auto& options = op.options<format::Pool2D>();
  const ValueId squares = op.add({"Mul", {op.input(0), op.input(0)}});
  return op.activated({"Sqrt", {op.add(pooling("AveragePoolChannelsLast", squares, options))}},
                      options.activation());
}

// MediaPipe's pooling options. Windows must not overlap; an argmax is row-major within its window.
struct Tiles {
  int32_t padding, stride_w, stride_h, width, height, activation;
};

Result<Tiles> tiles_of(const OpContext& op) {
  constexpr int32_t max_side = 1 << 10;
  TENON_TRY_ASSIGN(const auto tiles, struct_options<Tiles>(op));
  if (std::min(tiles.width, tiles.height) < 1 || std::max(tiles.width, tiles.height) > max_side)
    return invalid("its window is ", tiles.height, 'x', tiles.width,
                   ", but each side must be from 1 to ", max_side);
  if (tiles.stride_w != tiles.width || tiles.stride_h != tiles.height)
    return unsupported("strides that differ from the window are not supported");
  return tiles;
}

Translation max_pool_with_argmax(OpContext& op) {
  TENON_TRY_ASSIGN(const Tiles tiles, tiles_of(op));
  const bool pads = struct_padding(tiles.padding) == format::Padding::SAME;
  const ValueId window = op.list({1, tiles.height, tiles.width, 1});
  const ValueId shape = op.shape(op.input(0));
  const ValueId spare = op.list(pads ? Dims{0, tiles.height - 1, tiles.width - 1, 0} : Dims{0});
  const ValueId counts = op.add({"Div", {op.add({"Add", {shape, spare}}), window}});
  const ValueId growth = op.add({"Sub", {op.add({"Mul", {counts, window}}), shape}});
  const ValueId before = pads ? op.add({"Div", {growth, op.number(2)}}) : op.list(Dims(4, 0));
  const ValueId margins = op.add(join({before, op.add({"Sub", {growth, before}})}));
  const ValueId whole = op.add({"Pad", {op.input(0), margins, op.scalar(-INFINITY)}});

  const ValueId split_shape =
      op.add(gather(op.add(join({counts, window})), op.list({0, 1, 5, 2, 6, 3})));
  const ValueId moved = op.add(transpose(op.add(reshape(whole, split_shape)), {0, 1, 3, 5, 2, 4}));
  const ValueId lines = op.add(
      reshape(moved, op.add(join({counts, op.list({int64_t{tiles.height} * tiles.width})}))));
  const ValueId indices =
      op.add({"ArgMax", {lines}, {{"axis", int64_t{-1}}, {"keepdims", int64_t{0}}}});
  // MediaPipe stores index + 0.1 as a float, so that truncation recovers it at any precision.
  return std::vector<NewNode>{op.activated(reduce("ReduceMax", lines, op.list({-1})),
                                           static_cast<format::Activation>(tiles.activation)),
                              {"Add", {op.converted(indices, TENON_FLOAT32), op.scalar(0.1F)}}};
}

Translation unpool(OpContext& op) {
  TENON_TRY_ASSIGN(const Tiles tiles, tiles_of(op));
  const ValueId all_indices = op.constant(axes_from(0, int64_t{tiles.height} * tiles.width),
                                          {tiles.height, 1, tiles.width, 1});
  const ValueId indices = op.add(op.unsqueeze(op.converted(op.input(1), TENON_INT64), {2, 4}));
  const ValueId spread = op.add({"Where",
                                 {op.add({"Equal", {indices, all_indices}}),
                                  op.add(op.unsqueeze(op.input(0), {2, 4})), op.scalar(0)}});
  return reshape(
      spread, op.add({"Mul", {op.shape(op.input(0)), op.list({1, tiles.height, tiles.width, 1})}}));
}

}  // namespace

Translators pooling_translators() {
  return {
      {Builtin::AVERAGE_POOL_2D, with(pool, "AveragePoolChannelsLast")},
      {Builtin::CUSTOM, max_pool_with_argmax, "MaxPoolingWithArgmax2D"},
      {Builtin::CUSTOM, unpool, "MaxUnpooling2D"},
      {Builtin::L2_POOL_2D, l2_pool},
      {Builtin::MAX_POOL_2D, with(pool, "MaxPoolChannelsLast")},
  };
}

}  // namespace tenon::tflite
