#include "registry/manifest.hpp"

#include <charconv>
#include <tenon_json.hpp>

namespace tenon::core {
namespace {

using Json = SortedJson;
using JsonKind = Json::value_t;

constexpr uint64_t newest_manifest_version = 1;
constexpr uint32_t any_minor = 0xffff;

// Reads typed fields of a JSON object, and records the first error in `status`.
class Fields {
 public:
  Fields(const Json& object, Result<>& status) : object_(&object), status_(&status) {}

  Json optional(const char* key, JsonKind kind) const {
    const auto found = object_->find(key);
    if (found == object_->end()) return Json(kind);
    if (found->type() == kind) return *found;
    report(formatted("\"{}\" must be {}, not {}", key, spelling(kind),
                     found->is_primitive() ? found->dump() : found->type_name()));
    return Json(kind);
  }
  Json required(const char* key, JsonKind kind) const {
    if (!object_->contains(key)) report(formatted("\"{}\" is missing", key));
    return optional(key, kind);
  }
  void report(const std::string& message) const {
    if (*status_) *status_ = invalid("{}", message);
  }
  Fields inside(const Json& object) const { return {object, *status_}; }

 private:
  static std::string spelling(JsonKind kind) {
    if (kind == JsonKind::number_unsigned) return "a whole number";
    return formatted("a JSON {}", Json(kind).type_name());
  }

  const Json* object_;
  Result<>* status_;
};

template <class T>
bool parse_integer(std::string_view text, T& number, int base = 10) {
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number, base);
  return result.ec == std::errc() && result.ptr == end;
}

// Parses "1.2" or "1". `minor` is the default minor version.
uint32_t read_abi(const Fields& abi, const char* key, uint16_t minor) {
  const std::string text = abi.required(key, JsonKind::string);
  const size_t dot = text.find('.');
  uint16_t major = 0;
  if (!parse_integer(text.substr(0, dot), major) ||
      (dot != std::string::npos && !parse_integer(text.substr(dot + 1), minor)))
    abi.report(formatted(R"(the ABI version "{}" is not of the form "1" or "1.0")", text));
  return TENON_MAKE_ABI(major, minor);
}

FileSignature read_signature(const Fields& fields) {
  FileSignature signature{fields.optional("offset", JsonKind::number_unsigned),
                          fields.optional("text", JsonKind::string),
                          fields.optional("within", JsonKind::number_unsigned),
                          fields.optional("advice", JsonKind::string)};
  const std::string hex = fields.optional("hex", JsonKind::string);
  for (size_t i = 0; i < hex.size(); i += 2) {
    uint8_t byte = 0;
    if (i + 1 == hex.size() || !parse_integer(hex.substr(i, 2), byte, 16))
      fields.report(formatted("\"{}\" is not a string of hexadecimal bytes", hex));
    signature.bytes += static_cast<char>(byte);
  }
  if (signature.bytes.empty()) fields.report(R"(a signature needs "text" or "hex")");
  return signature;
}

std::vector<std::string> read_string_list(const Fields& fields, const char* key) {
  std::vector<std::string> strings;
  for (const Json& item : fields.optional(key, JsonKind::array)) {
    if (item.is_string()) {
      strings.push_back(item);
    } else {
      fields.report(formatted("\"{}\" must be a list of strings", key));
    }
  }
  return strings;
}

void read_lists(const Fields& fields, Manifest& manifest) {
  manifest.libraries = read_string_list(fields, "libraries");
  manifest.cpu_features = read_string_list(fields, "cpu_features");
  manifest.domains = read_string_list(fields, "domains");
  const Json options = fields.optional("options", JsonKind::object);
  for (const auto& [name, value] : options.items()) {
    if (!value.is_primitive())
      fields.report(formatted("option \"{}\" must be a string, number or boolean", name));
    manifest.options[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  if (manifest.kind != PluginKind::importer) return;
  for (const Json& signature : fields.required("signatures", JsonKind::array))
    manifest.signatures.push_back(read_signature(fields.inside(signature)));
  for (const Json& mistake : fields.optional("mistakes", JsonKind::array))
    manifest.mistakes.push_back(read_signature(fields.inside(mistake)));
}

Result<Json> parse_json(std::string_view text) {
  // Copying a JSON value recurses and could overflow the stack, so limit the depth while parsing.
  bool is_too_deep = false;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    is_too_deep = is_too_deep || depth > 32;
    return !is_too_deep;
  };
  try {
    Json json = Json::parse(text, limit_depth, true, true);
    if (is_too_deep) return invalid("it is nested too deeply");
    return json;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // Strip the "[json.exception...] " prefix.
    return invalid("{}", message.substr(message.find(']') + 2));
  }
}

}  // namespace

const char* to_string(PluginKind kind) {
  return kind == PluginKind::backend ? "backend" : "importer";
}

bool FileSignature::matches(Bytes file) const {
  if (offset > file.size()) return false;
  const std::string_view rest(reinterpret_cast<const char*>(file.data()) + offset,
                              file.size() - offset);
  return rest.substr(0, std::min<uint64_t>(within, rest.size()) + bytes.size()).find(bytes) !=
         std::string_view::npos;
}

std::string abi_to_string(uint32_t version) {
  const uint32_t minor = version & any_minor;
  return formatted("{}.{}", version >> 16U, minor == any_minor ? "x" : std::to_string(minor));
}

Result<Manifest> parse_manifest(std::string_view json) {
  TRY_ASSIGN(const Json root, parse_json(json));
  if (!root.is_object()) return invalid("it must hold a JSON object");
  Result<> status;
  const Fields fields(root, status);
  const uint64_t format = fields.required("manifest_version", JsonKind::number_unsigned);
  if (status && (format == 0 || format > newest_manifest_version))
    return fail(TENON_UNSUPPORTED, "it has manifest version {}, but this tenon reads version {}",
                format, newest_manifest_version);

  Manifest manifest;
  manifest.name = fields.required("name", JsonKind::string);
  manifest.version = fields.required("version", JsonKind::string);
  manifest.description = fields.optional("description", JsonKind::string);
  const std::string kind = fields.required("kind", JsonKind::string);
  if (kind != "backend" && kind != "importer")
    fields.report(formatted(R"("kind" must be "backend" or "importer", not "{}")", kind));
  manifest.kind = kind == "importer" ? PluginKind::importer : PluginKind::backend;
  const Json abi = fields.required("abi", JsonKind::object);
  manifest.abi_min = read_abi(fields.inside(abi), "min", 0);
  manifest.abi_max = read_abi(fields.inside(abi), "max", any_minor);
  manifest.library = fields.required("library", JsonKind::string);
  manifest.architecture = fields.optional("architecture", JsonKind::string);
  manifest.folds_constants = fields.optional("folds_constants", JsonKind::boolean);
  manifest.prefers_float32 = fields.optional("prefers_float32", JsonKind::boolean);
  manifest.fuses_weight_casts = fields.optional("fuses_weight_casts", JsonKind::boolean);
  read_lists(fields, manifest);
  TRY(status);
  return manifest;
}

}  // namespace tenon::core
