#include "train/support.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace tenon::test {
namespace {

template <class T>
std::vector<T> slice_of(const std::vector<T>& items, int64_t index, int64_t count) {
  const int64_t each = std::ssize(items) / count;
  return {items.begin() + index * each, items.begin() + (index + 1) * each};
}

Array sample_of(Array array, int64_t index) {
  if (array.dims.empty()) return array;
  array.items = slice_of(array.items, index, std::exchange(array.dims[0], 1));
  return array;
}

}  // namespace

ValueId Layers::parameter(const std::string& name, const Dims& dims, float spread) {
  Floats items = noise(dims, 2000 + seed_++);
  for (float& item : items) item *= spread;
  return named(name, dims, items);
}

ValueId Layers::dense(const std::string& name, ValueId x, int64_t outputs) {
  const int64_t inputs = dims_of(x)[1];
  return op(
      "Gemm",
      {x, parameter(name + ".weight", {outputs, inputs}), parameter(name + ".bias", {outputs})},
      {{"transB", 1}});
}

ValueId Layers::convolve(const std::string& name, ValueId x, int64_t outputs, int64_t kernel,
                         int64_t groups) {
  const int64_t inputs = dims_of(x)[1] / groups;
  const float spread = 2 / std::sqrt(static_cast<float>(inputs * kernel * kernel));
  return op("Conv",
            {x, parameter(name + ".weight", {outputs, inputs, kernel, kernel}, spread),
             parameter(name + ".bias", {outputs})},
            {{"group", groups}, {"pads", Dims(4, kernel / 2)}});
}

Layers image_classifier(int64_t batch) {
  Layers net;
  const ValueId stem = net.op("Relu", {net.convolve("stem", net.input({batch, 3, 16, 16}), 16, 3)});
  const ValueId spread = net.op("Tanh", {net.convolve("depthwise", stem, 16, 3, 16)});
  const ValueId block = net.op("Add", {net.convolve("mix", spread, 16, 1), stem});
  const ValueId pooled =
      net.op("MaxPool", {block}, {{"kernel_shape", Dims{2, 2}}, {"strides", Dims{2, 2}}});
  net.output(net.dense("head", net.op("Flatten", {net.op("GlobalAveragePool", {pooled})}), 5));
  return net;
}

Samples Samples::of_classes(const Dims& dims, int64_t classes, uint32_t seed) {
  Samples samples{{dims, noise(dims, seed)}};
  for (int64_t i = 0; i < dims[0]; ++i) samples.labels.push_back((i + seed) % classes);
  return samples;
}

Batch Samples::batch() const {
  return {{BatchTensor::of(inputs.dims, inputs.items)},
          {labels.empty() ? BatchTensor::of(values.dims, values.items)
                          : BatchTensor::of({std::ssize(labels)}, labels)}};
}

Samples Samples::one(int64_t index) const {
  return {sample_of(inputs, index), slice_of(labels, index, inputs.dims[0]),
          sample_of(values, index)};
}

Trainer make_trainer(const Network& net, const TrainerOptions& options) {
  return must(Trainer::create(net.model(make_runtime()), options));
}

std::string parameter_names(const Trainer& trainer) {
  std::string names;
  for (const auto parameter : trainer.signature().states())
    names += concat(names.empty() ? "" : " ", parameter.name());
  return names;
}

Arrays read_all(Trainer& trainer, tenon_parameter_part part) {
  Arrays arrays;
  for (const auto parameter : trainer.signature().states())
    arrays.push_back({parameter.dims().to_vector(),
                      must(trainer.read(static_cast<uint32_t>(arrays.size()), part))});
  return arrays;
}

Arrays gradients_for(Trainer& trainer, const Samples& samples) {
  must(trainer.compute_gradients(samples.batch()));
  return read_all(trainer, TENON_PARAMETER_GRADIENT);
}

StepReport::StepReport(Trainer& trainer, const Samples& samples) {
  const auto report = nlohmann::json::parse(must(trainer.explain(samples.batch())));
  const auto& memory = report.at("memory");
  memory.at("arena_bytes").get_to(arena_bytes);
  memory.at("lower_bound_bytes").get_to(lower_bound_bytes);
  memory.at("parameter_bytes").get_to(parameter_bytes);
  memory.at("optimizer_bytes").get_to(optimizer_bytes);
  report.at("training").at("parts").get_to(parts);
  for (const auto& kind : memory.at("kinds")) {
    const auto name = kind.at("name").get<std::string>();
    kind.at("bytes").get_to(bytes_by_kind[name]);
    kind.at("bytes_at_peak").get_to(bytes_at_peak[name]);
  }
}

}  // namespace tenon::test
