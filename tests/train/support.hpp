// Models with named weights, batches for them, and helpers to read a trainer's state and report.
#pragma once

#include <tenon/cpp/train.hpp>

#include "support/network.hpp"

namespace tenon::test {

class Layers : public Network {
 public:
  /// Random values scaled by `spread`.
  ValueId parameter(const std::string& name, const Dims& dims, float spread = 0.5F);
  /// These add the parameters `name`.weight and `name`.bias.
  ValueId dense(const std::string& name, ValueId x, int64_t outputs);
  ValueId convolve(const std::string& name, ValueId x, int64_t outputs, int64_t kernel,
                   int64_t groups = 1);

 private:
  uint32_t seed_ = 0;
};

/// The layers stem, depthwise, mix and head. It takes [batch, 3, 16, 16], and has 5 classes.
Layers image_classifier(int64_t batch = 1);

/// Targets are `labels` if there are any, and otherwise `values`.
struct Samples {
  /// Random inputs, with labels that cycle through the classes.
  static Samples of_classes(const Dims& dims, int64_t classes, uint32_t seed = 0);

  /// Borrows from this object.
  Batch batch() const;
  Samples one(int64_t index) const;

  Array inputs;
  Dims labels{};
  Array values{};
};

Trainer make_trainer(const Network& net, const TrainerOptions& options = {});

/// The names are separated by spaces.
std::string parameter_names(const Trainer& trainer);
Arrays read_all(Trainer& trainer, tenon_parameter_part part = TENON_PARAMETER_VALUE);
Arrays gradients_for(Trainer& trainer, const Samples& samples);

struct StepReport {
  StepReport(Trainer& trainer, const Samples& samples);

  uint64_t arena_bytes = 0;
  uint64_t lower_bound_bytes = 0;
  uint64_t parameter_bytes = 0;
  uint64_t optimizer_bytes = 0;
  int64_t parts = 0;
  std::map<std::string, uint64_t> bytes_by_kind;
  std::map<std::string, uint64_t> bytes_at_peak;
};

}  // namespace tenon::test
