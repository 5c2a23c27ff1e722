float exp_scores(const ScoreRow& row) {
  float* scores = row.scores;
  const float* mask = row.mask;
  const Vector scale = splat(row.scale);
  const Vector shift = splat(row.shift);
  const Vector most = largest_of(row.size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector x = hn::MulAdd(hn::LoadU(floats, scores + i), scale,
                                mask ? load_first(mask + i, count) : shift);
    hn::StoreU(x, floats, scores + i);
    return x;
  });
  return hn::GetLane(exponentiate(scores, most, scores, row.size));
}

Magnitudes magnitudes(const float* in, size_t size) {
  Vector largest = splat(0);
  const double sum = total(size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector magnitude = hn::Abs(load_first(in + i, count));
    largest = at_least(magnitude, largest);
    return magnitude;
  });
  return {hn::GetLane(hn::MaxOfLanes(floats, largest)), sum / static_cast<double>(size)};
}
