// Log lines and observer events on their way from the library to Python.
#pragma once

#include <atomic>
#include <mutex>

#include "convert.hpp"

namespace tenon::python {

/// Holds messages until Python collects them, since a thread that is inside the library cannot
/// safely wait for the GIL. Each message becomes a tuple.
template <class... Fields>
class MessageQueue {
 public:
  void push(Fields... fields) {
    const std::scoped_lock lock(mutex_);
    messages_.emplace_back(std::move(fields)...);
    is_empty_ = false;
  }

  bool empty() const { return is_empty_; }

  py::list take() {
    const auto as_tuple = [](const Fields&... all) { return py::make_tuple(to_python(all)...); };
    py::list tuples;
    for (const auto& message : take_messages()) tuples.append(std::apply(as_tuple, message));
    return tuples;
  }

 private:
  static py::object to_python(const std::string& text) { return text_of(text); }
  static py::object to_python(std::integral auto number) { return py::int_(number); }

  std::vector<std::tuple<Fields...>> take_messages() {
    const std::scoped_lock lock(mutex_);
    is_empty_ = true;
    return std::exchange(messages_, {});
  }

  std::mutex mutex_;
  std::atomic<bool> is_empty_ = true;  ///< Every run asks, which should take no lock.
  std::vector<std::tuple<Fields...>> messages_;
};

using LogQueue = MessageQueue<tenon_log_level, std::string>;

/// An observer that queues the fields of tenon.Event.
struct EventQueue : MessageQueue<tenon_event_kind, std::string, std::string, std::string, uint64_t,
                                 uint64_t, uint64_t, uint32_t> {
  void operator()(const tenon_event& event) {
    push(event.kind, event.name, event.detail, event.backend, event.bytes, event.start_ns,
         event.end_ns, event.thread);
  }
};

}  // namespace tenon::python
