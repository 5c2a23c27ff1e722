// Depthwise convolutions and pools. A work item takes STRIP neighbouring pixels of a row, which
// share each tap's weights, for up to RUN vectors of channels.

static int taps_below(int limit, int first, WindowAxis axis) {
  return limit <= first ? 0 : min(divide_up(limit - first, axis.dilation), axis.taps);
}

static int counted_taps(Counted counted, int first, WindowAxis axis) {
  return taps_below(counted.end, first, axis) - taps_below(counted.begin, first, axis);
}

// `weights` has a row of channels for each tap. It and `map` are absent for a pool.
KERNEL slide(Channelwise job, TENSOR(const float, input), TENSOR(const float, weights),
             TENSOR(const float, map), TENSOR(const float, residual), TENSOR(float, output)) {
  const WindowAxis down = job.window.y;
  const WindowAxis across = job.window.x;
  const int channels = job.window.channels;
  const int runs = divide_up(channels, RUN * LANES);
  const int strips = divide_up(across.outputs, STRIP);
  const int first_channel = item_index() % runs * (RUN * LANES);
  const int first_x = item_index() / runs % strips * STRIP;
  const int line = item_index() / runs / strips;
  const int image = line / down.outputs;
  if (image >= job.window.images) return;

  const int top = down.origin + line % down.outputs * down.stride;
  const int first_output = job.window.output_start + image * job.window.output_image_step +
                           line % down.outputs * down.output_step + first_x * across.output_step;
  global const float* weights = AT(weights) + job.first_weight;
  global const float* residual = residual_block ? AT(residual) : 0;
  int lefts[STRIP];
  float divisors[STRIP];
  UNROLLED for (int i = 0; i < STRIP; ++i) {
    lefts[i] = across.origin + min(first_x + i, across.outputs - 1) * across.stride;
    divisors[i] = 1.0f;
    if (job.fold == fold_average)
      divisors[i] = max(1.0f, (float)counted_taps(job.counted_y, top, down) *
                                  counted_taps(job.counted_x, lefts[i], across));
  }

  for (int c = first_channel; c < min(first_channel + RUN * LANES, channels); c += LANES) {
    floatv totals[STRIP];
    UNROLLED for (int i = 0; i < STRIP; ++i) totals[i] = job.fold == fold_max ? -INFINITY : 0.0f;

    for (int tap_y = 0; tap_y < down.taps; ++tap_y) {
      const int y = top + tap_y * down.dilation;
      if (!is_inside(y, down.inputs)) continue;
      global const float* row = AT(input) + (image * down.inputs + y) * across.inputs * channels + c;
      for (int tap_x = 0; tap_x < across.taps; ++tap_x) {
        floatv weight = 1.0f;
        if (weights_block) weight = load(weights + (tap_y * across.taps + tap_x) * channels + c);
        UNROLLED for (int i = 0; i < STRIP; ++i) {
          const int x = lefts[i] + tap_x * across.dilation;
          if (!is_inside(x, across.inputs)) continue;
          const floatv value = load(row + x * channels);
          totals[i] = job.fold == fold_max ? larger(totals[i], value) : totals[i] + value * weight;
        }
      }
    }

    ChannelMap map = {(floatv)1.0f, (floatv)-0.0f};
    if (map_block) map = channel_map_at(AT(map), c, channels);
    UNROLLED for (int i = 0; i < STRIP; ++i) {
      if (job.fold == fold_average) totals[i] /= divisors[i];
      if (first_x + i < across.outputs)
        finish(totals[i], map, job.activation, residual, AT(output),
               first_output + i * across.output_step + c, channels - c);
    }
  }
}
