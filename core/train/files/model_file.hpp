// What training needs of the file that a model came from.
#pragma once

#include "session/model.hpp"

namespace tenon::core::train {

/// Tells models apart, and stays the same in every release.
uint64_t model_fingerprint(const Model& model);

/// See tenon_model_training_defaults.
[[nodiscard]] Result<std::string> training_defaults(const Model& model);

/// Writes the model's file again, as tenon_trainer_export says. `changes` are values of the model's
/// graph, by name: constants with their new contents, and results whose shapes have changed with
/// them. A parameter is float32, also where the file keeps it in another type.
[[nodiscard]] Result<> export_model(const Model& model, std::span<const Value> changes,
                                    const std::string& path);

}  // namespace tenon::core::train
