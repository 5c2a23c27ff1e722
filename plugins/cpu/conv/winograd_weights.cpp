#include "conv/winograd_weights.hpp"

#include "conv/filter.hpp"

namespace tenon::cpu {

WinogradWeights::WinogradWeights(const Request& request, Panels panels)
    : machine_(request.machine),
      map_(request.pattern, Filter(request.head()).outputs(), request.head().input(2)),
      inputs_(Filter(request.head()).dims[1]),
      width_(machine_.simd->panel_width),
      panel_count_(divide_up(map_.shift.size(), width_)),
      panels_(std::move(panels)) {}

Result<std::shared_ptr<const WinogradWeights>> WinogradWeights::pack(const Request& request,
                                                                     const Panels& halves) {
  const Filter filter(request.head());
  auto weights = std::make_shared<WinogradWeights>(request, halves);
  if (!halves.quantized) weights->copier_.emplace(request.machine, filter.by_group());
  const size_t size = weights->plain_panel_size();
  const auto fill = [&](float* transformed) {
    request.machine.for_ranges(weights->panel_count_, 4 * size, [&](size_t begin, size_t end) {
      std::vector<float> memory(size + max_panel_width);
      void* buffer = memory.data();
      size_t room = memory.size() * sizeof(float);
      std::align(64, size * sizeof(float), buffer, room);
      const auto* constant = reinterpret_cast<const float*>(filter.values.bytes().data());
      for (size_t i = begin; i < end; ++i)
        weights->transform(weights->plain_panel(i, constant, static_cast<float*>(buffer)), i,
                           transformed);
    });
  };
  TENON_TRY_ASSIGN(
      weights->transformed_,
      request.args.share_packed<float>(
          weights->map_.sources,
          concat("winograd ", request.head().integers("weight_perm"), " ", weights->map_.key),
          winograd_positions * weights->position_size(), fill));
  return weights;
}

const float* WinogradWeights::plain_panel(size_t index, const float* constant,
                                          float* buffer) const {
  if (!copier_) return panels_.as_floats(index, plain_panel_size(), width_, buffer);
  std::fill(std::copy_n(&map_.shift[index * width_], copier_->columns_of(index), buffer),
            buffer + width_, 0.F);
  copier_->pack_scaled(index, constant, &map_.scale[index * width_], buffer);
  return buffer;
}

void WinogradWeights::transform(const float* plain, size_t index, float* transformed) const {
  float* panel = transformed + index * panel_size();
  for (size_t position = 0; position < winograd_positions; ++position)
    std::fill_n(panel + position * position_size(), width_, 0.F);
  machine_.simd->conv->winograd_filter({plain + width_, inputs_, panel + width_, position_size()});
}

size_t WinogradWeights::scratch_floats() const {
  if (is_kept()) return 0;
  const size_t buffers = panels_.quantized ? machine_.host.worker_count() : 0;
  return round_up(winograd_positions * position_size() + buffers * plain_panel_size(),
                  max_panel_width);
}

const float* WinogradWeights::prepare(const Machine& machine, float* scratch) const {
  if (is_kept()) return transformed_;
  float* buffers = scratch + winograd_positions * position_size();
  machine.for_ranges(panel_count_, 300 * inputs_, [&](size_t begin, size_t end, size_t worker) {
    float* buffer = panels_.quantized ? buffers + worker * plain_panel_size() : nullptr;
    for (size_t i = begin; i < end; ++i) transform(plain_panel(i, nullptr, buffer), i, scratch);
  });
  return scratch;
}

}  // namespace tenon::cpu
