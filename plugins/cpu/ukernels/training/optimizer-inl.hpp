// Flushes denormals to zero. A moving average of zeros would otherwise stay denormal, and slow.
HWY_INLINE Vector flushed(Vector x) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(x), splat(std::numeric_limits<float>::min())), x);
}

// `next(w, g, update)` returns the new weights. Inside it, `update(n, function)` replaces state
// tensor n with `function(state)` and returns the new value.
template <class Params, class Next>
HWY_INLINE void apply_optimizer(const OptimizerBlock block, const Params& params,
                                const Next& next) {
  const Vector scale = splat(params.scale);
  const Vector weight_decay = splat(params.decay);
  const bool decays = params.decay != 0;
  for_each_vector(block.size, [&](size_t i, size_t count) TENON_INLINED {
    const auto update = [&](size_t n, const auto& function) TENON_INLINED {
      const Vector result = flushed(function(load_first(block.state[n].in + i, count)));
      store_first(result, block.state[n].out + i, count);
      return result;
    };
    const Vector w = load_first(block.weights.in + i, count);
    const Vector g = hn::Mul(load_first(block.gradient + i, count), scale);
    store_first(next(w, decays ? hn::MulAdd(w, weight_decay, g) : g, update), block.weights.out + i,
                count);
  });
}

void sgd(const OptimizerBlock& block, const SgdParams& params) {
  const Vector rate = splat(params.rate);
  const Vector momentum = splat(params.momentum);
  const bool has_velocity = block.state[0].in != nullptr;
  const bool is_nesterov = params.is_nesterov;
  apply_optimizer(block, params, [&](Vector w, Vector g, const auto& update) TENON_INLINED {
    if (!has_velocity) return hn::NegMulAdd(rate, g, w);
    const auto gathered = [&](Vector v) TENON_INLINED { return hn::MulAdd(v, momentum, g); };
    const Vector velocity = update(0, gathered);
    return hn::NegMulAdd(rate, is_nesterov ? gathered(velocity) : velocity, w);
  });
}

void adam(const OptimizerBlock& block, const AdamParams& shared) {
  const AdamParams params = shared;  // A local copy, which the stores cannot alias.
  apply_optimizer(block, params, [&](Vector w, Vector g, const auto& update) TENON_INLINED {
    const Vector m = update(0, [&](Vector old) TENON_INLINED {
      return hn::MulAdd(g, splat(1 - params.beta1), hn::Mul(old, splat(params.beta1)));
    });
    const Vector v = update(1, [&](Vector old) TENON_INLINED {
      return hn::MulAdd(hn::Mul(g, splat(1 - params.beta2)), g, hn::Mul(old, splat(params.beta2)));
    });
    const Vector size = hn::MulAdd(hn::Sqrt(v), splat(params.v_correction), splat(params.epsilon));
    return hn::NegMulAdd(splat(params.rate), hn::Div(m, size), hn::Mul(w, splat(params.shrink)));
  });
}
