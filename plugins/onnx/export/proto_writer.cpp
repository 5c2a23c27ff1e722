#include "export/proto_writer.hpp"

#include <algorithm>
#include <protozero/buffer_string.hpp>

namespace tenon::onnx {

Message& Message::add_encoded(std::string_view fields) {
  size_ += fields.size();
  auto* last = parts_.empty() ? nullptr : std::get_if<std::string_view>(&parts_.back());
  if (last && last->end() == fields.begin()) {
    *last = {last->begin(), fields.end()};
  } else {
    parts_.emplace_back(fields);
  }
  return *this;
}

Message& Message::add(Message fields) {
  size_ += fields.size_;
  std::ranges::move(fields.parts_, std::back_inserter(parts_));
  return *this;
}

void Message::add_owned(std::string bytes) {
  size_ += bytes.size();
  parts_.emplace_back(std::move(bytes));
}

void Message::add_header(uint32_t tag, WireType type, uint64_t number) {
  std::string head;
  protozero::add_varint_to_buffer(&head, uint64_t{tag} << 3U | static_cast<uint32_t>(type));
  protozero::add_varint_to_buffer(&head, number);
  add_owned(std::move(head));
}

Message& Message::add_integer(uint32_t tag, int64_t number) {
  add_header(tag, WireType::varint, static_cast<uint64_t>(number));
  return *this;
}

Message& Message::add_bytes(uint32_t tag, Bytes bytes) {
  add_header(tag, WireType::length_delimited, bytes.size());
  return add_encoded({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Message& Message::add_text(uint32_t tag, std::string text) {
  add_header(tag, WireType::length_delimited, text.size());
  add_owned(std::move(text));
  return *this;
}

Message& Message::add_message(uint32_t tag, Message nested) {
  add_header(tag, WireType::length_delimited, nested.size_);
  return add(std::move(nested));
}

Status Message::write_to(const NewFile& file) const {
  for (const auto& part : parts_)
    TENON_TRY(std::visit([&](const auto& bytes) { return file.append(bytes); }, part));
  return {};
}

// A field that contains an edit must be a nested message, so no schema is needed.
Message Edits::applied_to(Encoded message) const {
  Message result;
  for_each_encoded_field(message, [&](const Field& field, std::string_view encoded) {
    const auto edit = edits_.lower_bound(std::to_address(encoded.begin()));
    if (edit == edits_.end() || edit->first >= std::to_address(encoded.end())) {
      result.add_encoded(encoded);
    } else if (edit->first == std::to_address(field.bytes().begin())) {
      result.add_message(edit->second.tag.value_or(field.tag()), edit->second.message);
    } else {
      result.add_message(field.tag(), applied_to(field.bytes()));
    }
  });
  return result;
}

}  // namespace tenon::onnx
