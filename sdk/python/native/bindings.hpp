// Inputs that stay bound to a session from one run to the next.
#pragma once

#include "inference.hpp"

namespace tenon::python {

class HeldBindings {
 public:
  explicit HeldBindings(std::shared_ptr<SharedSession> session)
      : session_(std::move(session)), bindings_(or_throw(Bindings::create(session_->session()))) {}

  void bind(const Inputs& inputs) {
    const SharedSession::InUse in_use(*session_, bindings_);
    for (const auto& [index, array] : inputs) {
      set_input(bindings_, index, array);
      inputs_.insert_or_assign(index, array);
    }
  }

  /// Returns whether log lines or events are waiting, which saves most runs two further calls.
  bool run() {
    const SharedSession::InUse in_use(*session_, bindings_);
    session_->loaded().run(bindings_, is_observed_);
    return !events_.empty() || !session_->loaded().log().empty();
  }

  /// Returns a copy, because the next run overwrites the output.
  py::array output(uint32_t index) {
    const SharedSession::InUse in_use(*session_, bindings_);
    return copy_of(without_gil([&] { return bindings_.output(index); }));
  }

  void observe(bool is_observed) {
    const SharedSession::InUse in_use(*session_, bindings_);
    or_throw(is_observed ? bindings_.observe(events_) : bindings_.stop_observing());
    is_observed_ = is_observed;
  }

  py::list take_events() { return events_.take(); }

 private:
  std::shared_ptr<SharedSession> session_;
  Inputs inputs_;  ///< Keeps alive the arrays that runs read in place.
  EventQueue events_;
  bool is_observed_ = false;
  Bindings bindings_;
};

inline void add_bindings(py::module_& module) {
  py::class_<HeldBindings, std::shared_ptr<HeldBindings>>(module, "Bindings")
      .def(py::init<std::shared_ptr<SharedSession>>())
      .def("bind", &HeldBindings::bind)
      // A function without arguments spares each run pybind11's look-up of the class.
      .def("runner",
           [](const std::shared_ptr<HeldBindings>& self) {
             return py::cpp_function([self] { return self->run(); });
           })
      .def("output", &HeldBindings::output)
      .def("observe", &HeldBindings::observe)
      .def("take_events", &HeldBindings::take_events);
}

}  // namespace tenon::python
