// The trainer.
#pragma once

#include "inference.hpp"

namespace tenon::python {

/// Calls from several threads take turns.
class SharedTrainer {
 public:
  SharedTrainer(std::shared_ptr<LoadedModel> loaded, const py::dict& given)
      : loaded_(std::move(loaded)), trainer_([&, options = trainer_options(given)] {
          return without_gil([&] { return Trainer::create(loaded_->model(), options); });
        }()) {}

  Signature signature() const { return trainer_.signature(); }

  template <class Call, class... Args>
  auto call(Call member, const Args&... args) {
    return without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return (trainer_.*member)(args...);
    });
  }

 private:
  static TrainerOptions trainer_options(const py::dict& given) {
    TrainerOptions options{session_options(given)};
    take(given, "target_count", options.target_count);
    take(given, "loss", options.loss);
    take(given, "reduction", options.reduction);
    take(given, "optimizer", options.optimizer);
    take(given, "settings", options.settings);
    take(given, "trainable", options.trainable);
    take(given, "last_layers", options.last_layers);
    take(given, "reinitialize", options.reinitialize);
    take(given, "classes", options.classes);
    take(given, "seed", options.seed);
    take(given, "memory_budget_bytes", options.memory_budget_bytes);
    return options;
  }

  std::shared_ptr<LoadedModel> loaded_;
  Trainer trainer_;
  std::mutex mutex_;
};

template <auto Member>
py::tuple on_batch(SharedTrainer& self, const std::vector<py::array>& inputs,
                   const std::vector<py::array>& targets) {
  Batch batch;
  std::ranges::transform(inputs, std::back_inserter(batch.inputs), tensor_of);
  std::ranges::transform(targets, std::back_inserter(batch.targets), tensor_of);
  const tenon_metrics metrics = self.call(Member, batch);
  return py::make_tuple(metrics.loss, metrics.predictions, metrics.correct);
}

inline void add_training(py::module_& module) {
  using Self = SharedTrainer&;
  py::class_<SharedTrainer>(module, "Trainer")
      .def(py::init<std::shared_ptr<LoadedModel>, const py::dict&>())
      .def("ports", [](Self self) { return ports_of(self.signature()); })
      .def("step", on_batch<&Trainer::step>)
      .def("evaluate", on_batch<&Trainer::evaluate>)
      .def("set_learning_rate",
           [](Self self, double rate) { self.call(&Trainer::set_learning_rate, rate); })
      .def("read",
           [](Self self, uint32_t index) {
             const std::vector<float> items =
                 self.call(&Trainer::read, index, TENON_PARAMETER_VALUE);
             return py::array_t<float>(self.signature().states()[index].dims().to_vector(),
                                       items.data());
           })
      .def("save",
           [](Self self, const std::string& path, uint64_t epoch, uint64_t sample) {
             self.call(&Trainer::save, path, Progress{epoch, sample});
           })
      .def("load",
           [](Self self, const std::string& path) {
             const Progress progress = self.call(&Trainer::load, path);
             return std::pair(progress.epoch, progress.sample);
           })
      .def("export",
           [](Self self, const std::string& path) { self.call(&Trainer::export_model, path); });
}

}  // namespace tenon::python
