#pragma once

#include <tenon/cpp/result.hpp>
#include <tenon_json.hpp>

namespace tenon::generate {

using Json = OrderedJson;

/// The member `key`, or null if there is none or `object` is not an object.
const Json& member(const Json& object, std::string_view key);

/// Builds a document from the events of nlohmann's SAX parser. It refuses deep nesting, so that the
/// document can be walked recursively. A reader of large files overrides some events.
class JsonBuilder {
 public:
  virtual ~JsonBuilder() = default;

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  virtual bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  virtual bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  virtual bool key(std::string& name);
  bool start_object(size_t /*size*/) { return open(Json::object()); }
  virtual bool start_array(size_t /*size*/) { return open(Json::array()); }
  bool end_object() { return close(); }
  virtual bool end_array() { return close(); }
  bool parse_error(size_t position, const std::string& token, const Json::exception& exception);

  Result<Json> take_result();

 protected:
  size_t depth() const { return open_.size(); }
  const std::string& last_key() const { return key_; }
  /// Keeps a failure for `take_result`. Returns whether parsing should go on.
  bool proceed_if(Status status);

 private:
  Json* insert(Json value);
  bool add(Json value) { return insert(std::move(value)) != nullptr; }
  bool open(Json container);
  bool close();

  Json root_;
  std::vector<Json*> open_;
  std::string key_;
  Status status_;
};

Result<Json> parse_json(std::string_view text);

/// Calls `read`, and turns the exception for a missing key or a wrong type into an error.
auto reading_json(const auto& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Json::exception& exception) {
    const std::string_view message = exception.what();
    return invalid(message.substr(message.find(' ') + 1));  // After the exception's id.
  }
}

}  // namespace tenon::generate
