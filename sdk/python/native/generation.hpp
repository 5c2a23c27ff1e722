// Bindings for tokenizers and generators.
#pragma once

#include <tenon/cpp/generate.hpp>

#include "inference.hpp"

namespace tenon::python {

/// A generator that threads may share. A mutex serialises the calls, and each generation has a
/// number, so that one cannot read the tokens of another.
class SharedGenerator {
 public:
  SharedGenerator(const std::string& path, const py::dict& given)
      : generator_(create(path, given)) {}

  /// For the calls that any thread may make at any time.
  Generator& unlocked() { return generator_; }
  LogQueue& log() { return log_; }

  template <class Work>
  auto locked(const Work& work) {
    return without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return work(generator_);
    });
  }

  uint64_t start(const TokenIds& prompt, const py::dict& given) {
    GenerationOptions options;
    read_option(given, "max_tokens", options.max_tokens);
    read_option(given, "ignore_eos", options.ignore_stop_tokens);
    read_option(given, "repetition_penalty", options.repetition_penalty);
    read_option(given, "temperature", options.temperature);
    read_option(given, "top_k", options.top_k);
    read_option(given, "top_p", options.top_p);
    read_option(given, "seed", options.seed);
    read_option(given, "starts_text", options.starts_text);
    return locked([&](Generator& generator) -> Result<uint64_t> {
      ++generation_;
      TENON_TRY(generator.start(prompt, options));
      return generation_;
    });
  }

  using Token = std::tuple<int32_t, std::string, tenon_finish_reason>;

  Token next(uint64_t generation) {
    return locked([&](Generator& generator) -> Result<Token> {
      if (generation != generation_) return invalid("a later prompt has ended this generation");
      TENON_TRY_ASSIGN(const GeneratedToken token, generator.next());
      return Token(token.id, token.text, token.finish);
    });
  }

 private:
  Generator create(const std::string& path, const py::dict& given) {
    const Runtime runtime = create_runtime(given, log_);
    GeneratorOptions options{session_options(given)};
    read_option(given, "context_length", options.context_length);
    read_option(given, "capacity", options.capacity);
    return without_gil([&] { return Generator::create(runtime, path, options); });
  }

  LogQueue log_;
  Generator generator_;
  std::mutex mutex_;
  uint64_t generation_ = 0;
};

using RolesAndContents = std::vector<std::pair<std::string, std::string>>;

template <auto Member>
auto on_chat(const Tokenizer& self, const RolesAndContents& given, const std::string& variables) {
  std::vector<ChatMessage> messages;
  for (const auto& [role, content] : given) messages.push_back({role, content});
  return without_gil([&] { return (self.*Member)(messages, variables); });
}

inline void add_generation(py::module_& module) {
  py::class_<Tokenizer>(module, "Tokenizer")
      .def(py::init([](const std::string& path, const py::dict& given) {
        LogQueue log;
        const Runtime runtime = create_runtime(given, log);
        return without_gil([&] { return Tokenizer::load(runtime, path); });
      }))
      .def("encode",
           [](const Tokenizer& self, const std::string& text, bool add_special_tokens) {
             return without_gil([&] { return self.encode(text, add_special_tokens); });
           })
      .def("decode",
           [](const Tokenizer& self, const TokenIds& ids, bool keep_special_tokens) {
             return text_of(or_throw(self.decode(ids, keep_special_tokens)));
           })
      .def("encode_chat", on_chat<&Tokenizer::encode_chat>)
      .def("render_chat", on_chat<&Tokenizer::render_chat>);

  using Self = SharedGenerator&;
  py::class_<SharedGenerator>(module, "Generator")
      .def(py::init<const std::string&, const py::dict&>())
      .def("tokenizer", [](Self self) { return or_throw(self.unlocked().tokenizer()); })
      .def("describe", [](Self self) { return self.locked(std::mem_fn(&Generator::describe)); })
      .def("start", &SharedGenerator::start)
      .def("next", &SharedGenerator::next)
      .def("score",
           [](Self self, const TokenIds& ids) {
             const auto scores = self.locked([&](Generator& it) { return it.score(ids); });
             return py::array_t<float>(std::ssize(scores), scores.data());
           })
      .def("explain",
           [](Self self) { return text_of(self.locked(std::mem_fn(&Generator::explain))); })
      .def("reset",
           [](Self self) { self.locked([](Generator& it) { return it.reset(), Status(); }); })
      .def("cancel", [](Self self) { self.unlocked().cancel(); })
      .def("take_log", [](Self self) { return self.log().take(); });
}

}  // namespace tenon::python
