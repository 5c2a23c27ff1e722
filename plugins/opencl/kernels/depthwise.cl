// Depthwise convolutions and pools. Each work item computes STRIP adjacent pixels of a row, which
// share each tap's weights, for up to COARSENING vectors of channels.

static int taps_below(int limit, int first, WindowAxis axis) {
  return limit <= first ? 0 : min(divide_up(limit - first, axis.dilation), axis.taps);
}

static int counted_taps(CountedRange counted, int first, WindowAxis axis) {
  return taps_below(counted.end, first, axis) - taps_below(counted.begin, first, axis);
}

// Where the windows of an item's pixels start. Pixels past the row's end repeat the last one.
typedef struct {
  int top;
  int lefts[STRIP];
} Strip;

// `image` and `weights` point to the first of `lanes` channels. Callers pass constants where they
// can, so that the common cases compile without unnecessary branches.
__attribute__((always_inline)) static void accumulate_taps(floatv* totals, const Window* window,
                                                           const Strip* strip,
                                                           global const float* image,
                                                           global const float* weights, int mode,
                                                           int lanes, bool may_overhang) {
  UNROLLED for (int i = 0; i < STRIP; ++i) totals[i] = mode == depthwise_max ? -INFINITY : 0.0f;
  for (int tap_y = 0; tap_y < window->y.taps; ++tap_y) {
    const int y = strip->top + tap_y * window->y.dilation;
    if (!is_inside(y, window->y.inputs)) continue;
    global const float* row = image + y * window->x.inputs * window->channels;
    for (int tap_x = 0; tap_x < window->x.taps; ++tap_x) {
      floatv weight = 1.0f;
      if (mode == depthwise_conv)
        weight = load_whole(weights + (tap_y * window->x.taps + tap_x) * window->channels);
      UNROLLED for (int i = 0; i < STRIP; ++i) {
        const int x = strip->lefts[i] + tap_x * window->x.dilation;
        if (may_overhang && !is_inside(x, window->x.inputs)) continue;
        const floatv value = load(row + x * window->channels, lanes);
        totals[i] = mode == depthwise_max ? larger(totals[i], value) : totals[i] + value * weight;
      }
    }
  }
}

// `weights` has one row of channels per tap. For a pool, `weights` and `map` are absent.
KERNEL depthwise(DepthwiseParams params, TENSOR(const float, input), TENSOR(const float, weights),
                 TENSOR(const float, map), TENSOR(const float, residual), TENSOR(float, output)) {
  const Window* window = &params.window;
  const WindowAxis down = window->y;
  const WindowAxis across = window->x;
  const int channels = window->channels;
  const int runs = divide_up(channels, COARSENING * LANES);
  const int strips = divide_up(across.outputs, STRIP);
  const int first_channel = item_index() % runs * (COARSENING * LANES);
  const int first_x = item_index() / runs % strips * STRIP;
  const int line = item_index() / runs / strips;
  const int image = line / down.outputs;
  if (image >= window->images) return;

  Strip strip;
  strip.top = down.origin + line % down.outputs * down.stride;
  float divisors[STRIP];
  UNROLLED for (int i = 0; i < STRIP; ++i) {
    strip.lefts[i] = across.origin + min(first_x + i, across.outputs - 1) * across.stride;
    divisors[i] = 1.0f;
    if (params.mode == depthwise_average)
      divisors[i] = max(1.0f, (float)counted_taps(params.counted_y, strip.top, down) *
                                  counted_taps(params.counted_x, strip.lefts[i], across));
  }
  const int reach = (across.taps - 1) * across.dilation;
  const bool overhangs =
      strip.lefts[0] + min(reach, 0) < 0 || strip.lefts[STRIP - 1] + max(reach, 0) >= across.inputs;
  const int first_output = window->output_start + image * window->output_image_step +
                           line % down.outputs * down.output_step + first_x * across.output_step;
  global const float* residual = residual_block ? AT(residual) : 0;

  for (int c = first_channel; c < min(first_channel + COARSENING * LANES, channels); c += LANES) {
    global const float* input = AT(input) + image * down.inputs * across.inputs * channels + c;
    global const float* weights = weights_block ? AT(weights) + params.first_weight + c : 0;
    const int lanes = channels - c;
    floatv totals[STRIP];
    if (params.mode != depthwise_conv || lanes < LANES) {
      accumulate_taps(totals, window, &strip, input, weights, params.mode, lanes, true);
    } else if (overhangs) {
      accumulate_taps(totals, window, &strip, input, weights, depthwise_conv, LANES, true);
    } else {
      accumulate_taps(totals, window, &strip, input, weights, depthwise_conv, LANES, false);
    }

    ChannelMap map = {(floatv)1.0f, (floatv)-0.0f};
    if (map_block) map = channel_map_at(AT(map), c, channels);
    UNROLLED for (int i = 0; i < STRIP; ++i) {
      if (params.mode == depthwise_average) totals[i] /= divisors[i];
      if (first_x + i < across.outputs)
        apply_epilogue(totals[i], map, params.activation, residual, AT(output),
                       first_output + i * across.output_step + c, lanes);
    }
  }
}
