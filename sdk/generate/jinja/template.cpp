#include "jinja/template.hpp"

#include "base/utf8.hpp"
#include "jinja/renderer.hpp"

namespace tenon::generate::jinja {
namespace {

Error error_of(const Fault& fault) {
  return fault.line == 0 ? fault.error : fault.error.context("line ", fault.line);
}

}  // namespace

Result<Template> Template::compile(std::string_view source) try {
  constexpr size_t max_source_bytes = size_t{1} << 18U;
  if (source.size() > max_source_bytes) return invalid("it is over ", max_source_bytes, " bytes");
  TENON_TRY(check_utf8(source));
  Template result;
  result.statements_ = parse(source);
  return result;
} catch (const Fault& fault) {
  return error_of(fault);
}

Result<Text> Template::render(const std::function<Value()>& variables) const try {
  return render_block(statements_, variables());
} catch (const Fault& fault) {
  return error_of(fault);
}

}  // namespace tenon::generate::jinja
