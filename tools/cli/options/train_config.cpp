// The `train` key of a config.
#include "options/config.hpp"
#include "options/config_values.hpp"

namespace tenon::cli {
namespace {

Result<std::string> one_of(const Field& field, const Strings& names) {
  TENON_TRY_ASSIGN(const size_t index, field.choice<size_t>(names));
  return names[index];
}

Result<std::string> loss(const Field& field) { return one_of(field, {"cross_entropy", "mse"}); }
Result<std::string> reduction(const Field& field) { return one_of(field, {"mean", "sum"}); }
Result<std::string> optimizer_name(const Field& field) {
  return one_of(field, {"sgd", "adam", "adamw"});
}
Result<Schedule> schedule(const Field& field) {
  return field.choice<Schedule>({"constant", "cosine"});
}

constexpr uint64_t largest_exact = (uint64_t{1} << 53U) - 1;  // JSON numbers are read as doubles.

Result<double> not_negative(const Field& field) {
  TENON_TRY_ASSIGN(const double number, field.number());
  if (number < 0) return field.must_be("at least 0");
  return number;
}

Result<double> below_one(const Field& field) {
  TENON_TRY_ASSIGN(const double number, field.number());
  if (number < 0 || number >= 1) return field.must_be("at least 0 and below 1");
  return number;
}

Result<double> truth(const Field& field) {
  TENON_TRY_ASSIGN(const bool value, field.boolean());
  return value ? 1.0 : 0.0;
}

Status set_once(OptimizerSettings& optimizer, const std::string& name, double value) {
  if (optimizer.values.emplace(name, value).second) return {};
  return invalid("the optimiser's '", name, "' is given twice, under two names");
}

template <auto Read>
Status setting(const Field& field, OptimizerSettings& optimizer) {
  const std::string& key = field.key();
  TENON_TRY_ASSIGN(const double value, Read(field));
  return set_once(optimizer, key == "lr" ? "learning_rate" : key == "eps" ? "epsilon" : key, value);
}

Status betas(const Field& field, OptimizerSettings& optimizer) {
  if (!field.json().is_array() || field.json().size() != 2) return field.must_be("[beta1, beta2]");
  TENON_TRY_ASSIGN(const auto values, field.list<double>(below_one));
  TENON_TRY(set_once(optimizer, "beta1", values[0]));
  return set_once(optimizer, "beta2", values[1]);
}

constexpr Key<OptimizerSettings> optimizer_keys[] = {
    {"name", into<&OptimizerSettings::name, optimizer_name>},
    {"learning_rate", setting<not_negative>},
    {"weight_decay", setting<not_negative>},
    {"clip_norm", setting<positive>},
    {"momentum", setting<not_negative>},
    {"nesterov", setting<truth>},
    {"beta1", setting<below_one>},
    {"beta2", setting<below_one>},
    {"epsilon", setting<not_negative>},
    {"lr", setting<not_negative>},
    {"betas", betas},
    {"eps", setting<not_negative>},
};

Status optimizer(const Field& field, TrainSettings& train) {
  if (field.json().is_string())
    return into<&OptimizerSettings::name, optimizer_name>(field, train.optimizer);
  return read_object<OptimizerSettings>(field, optimizer_keys, train.optimizer);
}

Result<Trainable> trainable(const Field& field) {
  constexpr Key<Trainable> keys[] = {{"last", into<&Trainable::last_layers, count<max_count>>}};
  Trainable chosen;
  const Status read = field.json().is_object() ? read_object<Trainable>(field, keys, chosen)
                                               : into<&Trainable::patterns, texts>(field, chosen);
  TENON_TRY(read);
  if (chosen.patterns.empty() && chosen.last_layers == 0)
    return field.must_be(R"(name patterns or {"last": N})");
  return chosen;
}

constexpr Key<DataSources> data_keys[] = {
    {"inputs", into<&DataSources::inputs, input_sources>},
    {"targets", into<&DataSources::targets, texts>},
};

template <size_t Index>
Status data_key(const Field& field, TrainSettings& train) {
  return data_keys[Index].read(field, train.data);
}

Result<DataSources> validation(const Field& field) {
  DataSources sources;
  TENON_TRY(read_object<DataSources>(field, data_keys, sources));
  if (!sources.inputs) return invalid("'", field.place(), "' needs 'inputs'");
  return sources;
}

constexpr Key<TrainSettings> train_keys[] = {
    {"inputs", data_key<0>},
    {"targets", data_key<1>},
    {"validation", into<&TrainSettings::validation, validation>},
    {"validation_split", into<&TrainSettings::validation_split, below_one>},
    {"loss", into<&TrainSettings::loss, loss>},
    {"reduction", into<&TrainSettings::reduction, reduction>},
    {"optimizer", optimizer},
    {"schedule", into<&TrainSettings::schedule, schedule>},
    {"warmup_steps", into<&TrainSettings::warmup_steps, count<max_count, 0>>},
    {"batch_size", into<&TrainSettings::batch_size, count<max_count>>},
    {"epochs", into<&TrainSettings::epochs, count<max_count, 0>>},
    {"shuffle", into<&TrainSettings::shuffle, &Field::boolean>},
    {"seed", into<&TrainSettings::seed, count<largest_exact, 0>>},
    {"trainable", into<&TrainSettings::trainable, trainable>},
    {"reinitialize", into<&TrainSettings::reinitialize, texts>},
    {"classes", into<&TrainSettings::classes, count<max_count>>},
    {"memory_budget_bytes", into<&TrainSettings::memory_budget_bytes, count<largest_exact>>},
    {"checkpoint", into<&TrainSettings::checkpoint, &Field::text>},
    {"checkpoint_steps", into<&TrainSettings::checkpoint_steps, count<max_count>>},
    {"export", into<&TrainSettings::export_path, &Field::text>},
};

}  // namespace

Result<TrainSettings> read_training(const Field& field) {
  TrainSettings train;
  TENON_TRY(read_object<TrainSettings>(field, train_keys, train));
  if (train.validation && train.validation_split)
    return invalid("'train' has both 'validation' and 'validation_split'; keep one");
  return train;
}

Result<Strings> take_training_defaults(const std::string& defaults, TrainSettings& train) {
  TENON_TRY_ASSIGN(const Field::Json document, parse_json(defaults));
  TENON_TRY_ASSIGN(const TrainSettings given, read_training(Field(document)));
  Strings taken;
  const auto take = [&taken](const char* name, auto& place, const auto& value) {
    if (place || !value) return;
    place = value;
    taken.emplace_back(name);
  };
  take("loss", train.loss, given.loss);
  take("reduction", train.reduction, given.reduction);
  take("optimizer", train.optimizer.name, given.optimizer.name);
  // The model's hyperparameters apply only to the optimiser that it names.
  if (train.optimizer.name == given.optimizer.name)
    for (const auto& entry : given.optimizer.values)
      if (train.optimizer.values.insert(entry).second) taken.push_back(entry.first);
  take("batch_size", train.batch_size, given.batch_size);
  take("epochs", train.epochs, given.epochs);
  take("trainable", train.trainable, given.trainable);
  return taken;
}

}  // namespace tenon::cli
