#include "base/json.hpp"

namespace tenon::generate {

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const auto found = object.find(std::string(key));
  return found == object.end() ? absent : *found;
}

bool JsonBuilder::key(std::string& name) {
  key_ = name;
  return true;
}

bool JsonBuilder::parse_error(size_t /*position*/, const std::string& /*token*/,
                              const Json::exception& exception) {
  const std::string_view message = exception.what();
  return proceed_if(invalid(message.substr(message.find(' ') + 1, 300)));
}

Result<Json> JsonBuilder::take_result() {
  TENON_TRY(status_);
  return std::move(root_);
}

bool JsonBuilder::proceed_if(Status status) {
  status_ = std::move(status);
  return static_cast<bool>(status_);
}

Json* JsonBuilder::insert(Json value) {
  if (open_.empty()) return &(root_ = std::move(value));
  Json& parent = *open_.back();
  if (parent.is_array()) return &parent.emplace_back(std::move(value));
  // Appends without a search, which would be quadratic in an object of many keys.
  auto& members = parent.get_ref<Json::object_t&>();
  return &members.emplace_back(key_, std::move(value)).second;
}

bool JsonBuilder::open(Json container) {
  constexpr size_t max_depth = 32;
  if (depth() == max_depth) return proceed_if(invalid("it nests over ", max_depth, " levels deep"));
  open_.push_back(insert(std::move(container)));
  return true;
}

bool JsonBuilder::close() {
  open_.pop_back();
  return true;
}

Result<Json> parse_json(std::string_view text) {
  JsonBuilder builder;
  Json::sax_parse(text, &builder);
  return builder.take_result();
}

}  // namespace tenon::generate
