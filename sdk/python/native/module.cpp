// tenon._native: thin classes over the C API. The Python package wraps them in the public API.
#include "bindings.hpp"
#include "building.hpp"
#include "training.hpp"

#ifdef TENON_HAS_GENERATE
#include "generation.hpp"
#endif

// NOLINTNEXTLINE: the macro is pybind11's.
PYBIND11_MODULE(_native, module) {
  using namespace tenon::python;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const ErrorException& failure) {
      const py::object type =
          py::module_::import("tenon._errors").attr("type_for")(failure.error.code());
      PyErr_SetObject(type.ptr(), text_of(failure.error.message()).ptr());
    }
  });
  module.def("version", tenon_version);
  add_building(module);
  add_inference(module);
  add_bindings(module);
  add_training(module);
#ifdef TENON_HAS_GENERATE
  add_generation(module);
#endif
}
