#include "host/metadata.hpp"

#include <cstring>

#include "host/foreign.hpp"

namespace tenon::core {
namespace {

// A vocabulary has a great many short strings, so they share one allocation.
struct MetadataItem {
  tenon_attribute view;
  std::string name;
  std::vector<char> bytes;
  std::vector<const char*> strings;
};

template <class T>
Result<> copy_metadata_array(MetadataItem& item) {
  TRY_ASSIGN(const auto items,
             read_array(static_cast<const T*>(item.view.data), item.view.count, "its data"));
  item.bytes.resize(items.size_bytes() + 1);  // A string ends with NUL.
  if (!items.empty()) std::memcpy(item.bytes.data(), items.data(), items.size_bytes());
  item.view.data = item.bytes.data();
  return {};
}

Result<> copy_metadata_strings(MetadataItem& item) {
  TRY_ASSIGN(const auto strings, read_array(static_cast<const char* const*>(item.view.data),
                                            item.view.count, "its data"));
  size_t size = 0;
  for (const char* text : strings) {
    if (!text) return invalid("one of its strings is NULL");
    size += std::strlen(text) + 1;
  }
  item.bytes.resize(size);
  item.strings.reserve(strings.size());
  char* next = item.bytes.data();
  for (const char* text : strings) {
    item.strings.push_back(next);
    next = std::copy_n(text, std::strlen(text) + 1, next);
  }
  item.view.data = static_cast<const void*>(item.strings.data());
  return {};
}

Result<> copy_metadata(MetadataItem& item) {
  const tenon_attribute_kind kind = item.view.kind;
  if (kind == TENON_ATTRIBUTE_INT || kind == TENON_ATTRIBUTE_FLOAT) item.view.count = 1;
  switch (kind) {
    case TENON_ATTRIBUTE_INT:
    case TENON_ATTRIBUTE_INTS:
      return copy_metadata_array<int64_t>(item);
    case TENON_ATTRIBUTE_FLOAT:
    case TENON_ATTRIBUTE_FLOATS:
      return copy_metadata_array<float>(item);
    case TENON_ATTRIBUTE_STRING:
      return copy_metadata_array<char>(item);
    case TENON_ATTRIBUTE_STRINGS:
      return copy_metadata_strings(item);
    default:
      return fail(TENON_UNSUPPORTED, "its kind {} is not a number, a string or a list", kind);
  }
}

}  // namespace

Result<> Metadata::add(const tenon_attribute& item) {
  const auto copy = std::make_shared<MetadataItem>();
  copy->name = text_or(item.name);
  if (items_.contains(copy->name)) return invalid("metadata '{}' is given twice", copy->name);
  copy->view = {TENON_SIZED(tenon_attribute), .kind = item.kind, .name = copy->name.c_str(),
                .count = item.count, .data = item.data};
  TRY(with_context(copy_metadata(*copy), "metadata '{}'", copy->name));
  items_[copy->name] = {copy, &copy->view};
  return {};
}

const tenon_attribute* Metadata::find(std::string_view key) const {
  const auto found = items_.find(key);
  return found == items_.end() ? nullptr : found->second.get();
}

}  // namespace tenon::core
