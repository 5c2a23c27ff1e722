static bool is_inside(int coordinate, int extent) { return (uint)coordinate < (uint)extent; }

// The `map` tensor holds a factor for each output channel, followed by a shift for each.
typedef struct {
  floatv factor;
  floatv shift;
} ChannelMap;

static ChannelMap channel_map_at(global const float* map, int channel, int channels) {
  const ChannelMap part = {load_whole(map + channel), load_whole(map + channels + channel)};
  return part;
}

// Applies the fused operators to the sums and stores them. `residual` may be null or the output.
static void apply_epilogue(floatv sums, ChannelMap map, Activation activation,
                           global const float* residual, global float* output, int at, int lanes) {
  floatv value = sums * map.factor + map.shift;
  if (residual) value += load(residual + at, lanes);
  store(apply_activation(activation, value), output + at, lanes);
}
