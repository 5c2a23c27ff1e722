#include "conv/layer_chain.hpp"

#include <numeric>

#include "conv/window.hpp"
#include "conv/winograd.hpp"
#include "fusion/epilogue.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t max_followers = 3;

bool is_conv(Node node) { return node.is("ConvChannelsLast"); }

bool can_be_chained(Node node) {
  if (!is_plain_float(node.input(0)) || !is_plain_float(node.output()) || node.output().rank() > 4)
    return false;
  if (is_conv(node)) return !has_dynamic_weights(node);
  const auto is_gradient = [](Node reader) { return reader.is("MaxPoolGradient"); };
  return (node.is("MaxPoolChannelsLast") || node.is("AveragePoolChannelsLast")) &&
         std::ranges::none_of(node.input(0).consumers(), is_gradient);
}

// The pixels of one image, or nullopt if they are not known.
std::optional<int64_t> pixels_of(Value image) {
  const DimsView sides = image.dims().subspan(1, image.rank() - 2);
  if (std::ranges::count(sides, TENON_OPEN_DIM) > 0) return std::nullopt;
  return element_count(sides);
}

// Each thread reads all the weights of a pipeline, which needs a large image to pay for that.
bool gains_from_chain(Node layer) {
  const auto pixels = pixels_of(layer.output());
  if (!is_conv(layer)) return pixels.value_or(INT64_MAX) >= 150;
  return !suits_winograd(layer, false) &&
         (pixels ? *pixels >= 150 : layer.input(1).type().count() <= 64 * int64_t{1024});
}

// Whether the image would crowd a second-level cache.
bool is_large(Value image) {
  const auto pixels = pixels_of(image);
  return !pixels || (*pixels >= 500 && *pixels * image.dims().back() >= 96 * int64_t{1024});
}

bool has_window(Node layer) { return element_count(layer.integers("kernel_shape")) > 1; }

// Threads repeat the work on the lines that a window makes them share, so a chain has at most one
// window after its head. It then stops before any wider image, which can start a chain of its own.
bool gains_from_following(const Pattern& chain, Node next) {
  const bool is_after_window = std::ranges::any_of(chain.followers, has_window, &Pattern::head);
  const bool widens = next.output().dims().back() > next.input(0).dims().back();
  return is_large(chain.last().output) && gains_from_chain(next) &&
         !(is_after_window && (has_window(next) || widens));
}

Node only_reader(Value value, const PatternSearch& search) {
  const bool has_one = !value.is_graph_output() && value.consumers().size() == 1;
  return has_one && search.is_available(value.consumers()[0]) ? value.consumers()[0] : Node();
}

// Whether the node is a Transpose that moves the channels to the last axis, or else from it.
bool moves_channels(Node node, bool to_last) {
  if (!node || !node.is("Transpose") || !is_float32(node)) return false;
  Dims perm(node.output().rank());
  std::iota(perm.begin(), perm.end(), 0);
  std::rotate(perm.begin() + 1, to_last ? perm.begin() + 2 : perm.end() - 1, perm.end());
  return std::ranges::equal(node.integers("perm"), perm);
}

// Whether `gate` has one value for each image and channel, as in a squeeze-and-excitation block.
bool is_gate_for(Value gate, Value image) {
  return gate.type().is_fixed() && image.type().is_fixed() && gate.rank() == image.rank() &&
         pixels_of(gate) == 1 && gate.dims()[0] == image.dims()[0] &&
         gate.dims().back() == image.dims().back();
}

void take_producer(Pattern& pattern, const PatternSearch& search) {
  Operand& image = pattern.operands[0];
  const Node producer = image.source.producer();
  if (!producer || !search.is_available(producer) || image.source.is_graph_output() ||
      image.source.consumers().size() != 1)
    return;
  if (moves_channels(producer, true)) {
    image = {producer.input(0), {producer}};
  } else if (producer.is("Mul") && is_float32(producer)) {
    const size_t side = is_gate_for(producer.input(0), producer.input(1)) ? 0 : 1;
    if (!is_gate_for(producer.input(side), producer.input(1 - side))) return;
    pattern.gate = producer.input(side);
    image.source = producer.input(1 - side);
  } else if (producer.is("Concat") && is_float32(producer) &&
             std::cmp_equal(producer.integer("axis") + 1, image.source.rank()) &&
             (search.is_claimed || is_large(image.source))) {
    pattern.joined.assign(producer.inputs().begin(), producer.inputs().end());
    image.source = pattern.joined[0];
  } else {
    return;
  }
  pattern.nodes.push_back(producer);
}

bool take_follower(Pattern& pattern, const PatternSearch& search) {
  const Value tail = pattern.last().output;
  Node next = only_reader(tail, search);
  if (next && next.is("Pad")) next = only_reader(next.output(), search);
  if (!next || !can_be_chained(next)) return false;
  if (!search.is_claimed && !gains_from_following(pattern, next)) return false;
  std::optional<Pattern> follower = search.match(next);
  if (!follower || follower->input() != tail) return false;
  pattern.nodes.insert(pattern.nodes.end(), follower->nodes.begin(), follower->nodes.end());
  pattern.followers.push_back(std::move(*follower));
  return true;
}

}  // namespace

void extend_layer_chain(Pattern& pattern, const PatternSearch& search) {
  if (!can_be_chained(pattern.head) || !(search.is_claimed || gains_from_chain(pattern.head)))
    return;
  take_producer(pattern, search);
  while (!pattern.last().residual && pattern.followers.size() < max_followers)
    if (!take_follower(pattern, search)) break;
  if (const Node next = only_reader(pattern.last().output, search);
      !pattern.last().residual && moves_channels(next, false))
    pattern.output_transpose = pattern.nodes.emplace_back(next);
}

Result<Executable> specialize_layer_chain(const Request& request,
                                          const std::vector<PackedLayer>& layers) {
  const Pattern& chain = request.pattern;
  const std::vector<const Pattern*> patterns = chain.layers();
  const bool is_1d = std::ranges::all_of(patterns, [](const Pattern* pattern) {
    const std::vector<WindowAxis> axes = window_axes(*pattern);
    return axes.size() == 1 || axes[0].is_trivial();
  });
  std::optional<Epilogue> epilogue;
  std::vector<LineStep> steps;
  for (size_t i = 0; i < patterns.size(); ++i) {
    const LineLayer layer(request, *patterns[i], is_1d);
    TENON_TRY_ASSIGN(epilogue, Epilogue::create(layer.request));
    if (!patterns[i]->operands[0].transposes.empty()) steps.push_back(from_planes_step(layer));
    if (!patterns[i]->joined.empty()) steps.push_back(concat_step(layer));
    if (patterns[i]->gate) steps.push_back(gate_step(layer));
    layers[i].add_steps(layer, epilogue->activation(), steps);
    if (i + 1 == patterns.size() && chain.output_transpose) steps.push_back(to_planes_step(layer));
  }
  TENON_TRY_ASSIGN(const LinePipeline pipeline, LinePipeline::create(request, std::move(steps)));
  return [=, x = request.index_of(chain.input())](const RunArgs& args) {
    return epilogue->run(args, [&](const float* residual, float* out) {
      pipeline.run(args, args.input<float>(x), residual, out);
    });
  };
}

Result<Specializer> pack_layer_chain(const Request& request) {
  std::vector<PackedLayer> layers;
  for (const Pattern* pattern : request.pattern.layers()) {
    TENON_TRY_ASSIGN(PackedLayer layer,
                     PackedLayer::pack({request.machine, request.args, *pattern}));
    layers.push_back(std::move(layer));
  }
  return [layers](const Request& shaped) { return specialize_layer_chain(shaped, layers); };
}

}  // namespace tenon::cpu
