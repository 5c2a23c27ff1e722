// The part of Jinja that chat templates use, in the environment that Hugging Face gives them.
// Rendering takes bounded time and memory.
#pragma once

#include <functional>

#include "jinja/syntax.hpp"

namespace tenon::generate::jinja {

class Template {
 public:
  /// What is not implemented gives TENON_UNSUPPORTED, here or when rendering reaches it.
  static Result<Template> compile(std::string_view source);

  /// `variables` returns a dict. It is called here because making values can exceed the limits.
  Result<Text> render(const std::function<Value()>& variables) const;

 private:
  Block statements_;
};

}  // namespace tenon::generate::jinja
