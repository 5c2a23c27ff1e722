// Bindings for models and sessions.
#pragma once

#include <algorithm>

#include "messages.hpp"
#include "reference_watch.hpp"

namespace tenon::python {

inline void queue_log_line(void* log, tenon_log_level level, const char* message) {
  static_cast<LogQueue*>(log)->push(level, message);
}

/// `log` must outlive the runtime, and all that is made from it.
inline Runtime create_runtime(const py::dict& given, LogQueue& log) {
  RuntimeOptions options{.log = queue_log_line, .log_self = &log};
  read_option(given, "threads", options.threads);
  read_option(given, "plugin_path", options.plugin_paths);
  using Values = std::map<std::string, std::string>;
  for (const auto& [plugin, values] :
       read_pairs<std::pair<std::string, Values>, Values>(given, "plugin_options"))
    for (const auto& [name, value] : values)
      options.plugin_options.push_back({plugin, name, value});
  read_option(given, "nodes", options.limits.nodes);
  read_option(given, "nesting", options.limits.nesting);
  read_option(given, "tensor_bytes", options.limits.tensor_bytes);
  read_option(given, "folded_bytes", options.limits.folded_bytes);
  read_option(given, "memory_bytes", options.limits.memory_bytes);
  return or_throw(Runtime::create(options));
}

/// A model with its own runtime and log. Sessions and trainers keep it alive.
class LoadedModel {
 public:
  /// `source` is a path as a str, the bytes of a file, or a builder.
  LoadedModel(py::object source, const py::dict& given) : source_(std::move(source)) {
    std::vector<std::string> backends;
    read_option(given, "backends", backends);
    if (!backends.empty() && backends.front() == "reference") watch_.stop();
    std::string signature;
    read_option(given, "signature", signature);
    model_.emplace(load(create_runtime(given, log_), signature));
  }

  const Model& model() const { return *model_; }
  LogQueue& log() { return log_; }

  /// Runs with the GIL released. The first few runs are timed, unless they have an observer.
  void run(Bindings& bindings, bool is_observed = false) {
    if (is_observed || !watch_.is_watching()) {
      without_gil([&] { return bindings.run(); });
      return;
    }
    ReferenceTimes times;
    or_throw(bindings.observe(times));
    without_gil([&] {
      const Status ran = bindings.run();
      const Status stopped = bindings.stop_observing();
      return ran ? stopped : ran;
    });
    if (auto warning = watch_.judge(times)) log_.push(TENON_LOG_WARNING, std::move(*warning));
  }

 private:
  Model load(const Runtime& runtime, const std::string& signature) const {
    if (py::isinstance<GraphBuilder>(source_))
      return or_throw(Model::create(runtime, source_.cast<const GraphBuilder&>()));
    if (py::isinstance<py::bytes>(source_)) {
      const auto file = source_.cast<std::string_view>();
      return without_gil([&] {
        return Model::load_memory(
            runtime, {reinterpret_cast<const std::byte*>(file.data()), file.size()}, signature);
      });
    }
    const auto path = py::module_::import("os").attr("fsencode")(source_).cast<std::string>();
    return without_gil([&] { return Model::load(runtime, path, signature); });
  }

  py::object source_;
  LogQueue log_;
  ReferenceWatch watch_;  ///< Guarded by the GIL.
  std::optional<Model> model_;
};

/// Arrays by input index.
using Inputs = std::map<uint32_t, py::array>;

inline void set_input(Bindings& bindings, uint32_t index, const py::array& array) {
  const auto [element, dims, data, size] = tensor_of(array);
  or_throw(bindings.set_input(index, element, dims, data, size));
}

inline py::array copy_of(OutputView output) {
  return {dtype_of(output.type().element()), output.type().dims().to_vector(),
          output.bytes().data()};
}

/// Returns an array that owns the memory of an unbound output.
inline py::array take_output(Bindings& bindings, uint32_t index) {
  const OutputView output = without_gil([&] { return bindings.output(index); });
  const py::dtype dtype = dtype_of(output.type().element());
  const Dims dims = output.type().dims().to_vector();
  const void* data = output.bytes().data();
  auto memory = std::make_unique<OutputMemory>(or_throw(bindings.take_output(index)));
  const py::capsule owner(memory.release(),
                          [](void* it) { delete static_cast<OutputMemory*>(it); });
  return {dtype, dims, data, owner};
}

/// A session that threads may share. Each run has its own bindings, so it never overwrites the
/// results of an earlier run.
class SharedSession {
 public:
  /// A guard that registers bindings for `cancel`, and throws if another thread is using them.
  class InUse {
   public:
    InUse(SharedSession& session, Bindings& bindings) : session_(session), bindings_(bindings) {
      if (std::ranges::count(session.in_use_, &bindings) > 0)
        throw ErrorException(
            invalid("another thread is using these bindings; give each thread its own"));
      session.in_use_.push_back(&bindings);
    }
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;
    ~InUse() { std::erase(session_.in_use_, &bindings_); }

   private:
    SharedSession& session_;
    Bindings& bindings_;
  };

  SharedSession(std::shared_ptr<LoadedModel> loaded, const py::dict& given)
      : loaded_(std::move(loaded)), session_([&, options = session_options(given)] {
          return without_gil([&] { return Session::create(loaded_->model(), options); });
        }()) {}

  const Session& session() const { return session_; }
  LoadedModel& loaded() const { return *loaded_; }

  py::list run(const Inputs& inputs, const std::vector<uint32_t>& wanted) {
    Bindings bindings = bind(inputs);
    // NumPy allocates each fixed-shape output, and takes over the others.
    std::map<uint32_t, py::array> made;
    for (const uint32_t index : wanted) {
      const Value output = session_.signature().outputs()[index];
      if (!output || !output.type().is_fixed() || output.type().count() == 0 ||
          made.contains(index))
        continue;
      py::array& array = made[index] =
          py::array(dtype_of(output.element()), output.dims().to_vector());
      or_throw(bindings.set_output(index, array.mutable_data(), array.nbytes()));
    }
    {
      const InUse in_use(*this, bindings);
      loaded_->run(bindings);
    }

    py::list outputs;
    for (const uint32_t index : wanted) {
      if (!made.contains(index)) made[index] = take_output(bindings, index);
      outputs.append(made[index]);
    }
    return outputs;
  }

  py::str explain(const Inputs& inputs) const {
    Bindings bindings = bind(inputs);
    return text_of(without_gil([&] { return bindings.explain(); }));
  }

  void cancel() {
    for (Bindings* bindings : in_use_) bindings->cancel();
  }

 private:
  Bindings bind(const Inputs& inputs) const {
    Bindings bindings = or_throw(Bindings::create(session_));
    for (const auto& [index, array] : inputs) set_input(bindings, index, array);
    return bindings;
  }

  std::shared_ptr<LoadedModel> loaded_;
  Session session_;
  std::vector<Bindings*> in_use_;  ///< Guarded by the GIL.
};

inline void add_inference(py::module_& module) {
  py::class_<LoadedModel, std::shared_ptr<LoadedModel>>(module, "Model")
      .def(py::init<py::object, const py::dict&>())
      .def("ports", [](const LoadedModel& self) { return ports_of(self.model().signature()); })
      .def("take_log", [](LoadedModel& self) { return self.log().take(); });
  py::class_<SharedSession, std::shared_ptr<SharedSession>>(module, "Session")
      .def(py::init<std::shared_ptr<LoadedModel>, const py::dict&>())
      .def("ports", [](const SharedSession& self) { return ports_of(self.session().signature()); })
      .def("run", &SharedSession::run)
      .def("explain", &SharedSession::explain)
      .def("cancel", &SharedSession::cancel)
      .def(
          "reset", [](const SharedSession& self) { self.session().reset(); },
          py::call_guard<py::gil_scoped_release>());
}

}  // namespace tenon::python
