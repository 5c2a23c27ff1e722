// Writes protocol buffers, reusing the source file's bytes for every unchanged field.
#pragma once

#include <tenon/cpp/export.hpp>

#include <map>

#include "format/proto.hpp"
#include "format/wire.hpp"

namespace tenon::onnx {

/// A serialised message. Data passed as a view is not copied, and must outlive the message.
class Message {
 public:
  /// Appends fields that are already encoded, tags included.
  Message& add_encoded(std::string_view fields);
  Message& add(Message fields);

  Message& add_integer(uint32_t tag, int64_t number);
  Message& add_bytes(uint32_t tag, Bytes bytes);
  Message& add_text(uint32_t tag, std::string text);
  Message& add_message(uint32_t tag, Message nested);

  Status write_to(const NewFile& file) const;

 private:
  void add_header(uint32_t tag, WireType type, uint64_t number);
  void add_owned(std::string bytes);

  std::vector<std::variant<std::string_view, std::string>> parts_;
  uint64_t size_ = 0;
};

/// Calls `visit` with each field and its encoded bytes, including the tag.
template <class Visit>
void for_each_encoded_field(Encoded message, const Visit& visit) {
  const char* start = std::to_address(message.begin());
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    const Field field(reader);
    const char* end = reader.data().data();
    visit(field, std::string_view(std::exchange(start, end), end));
  }
}

/// Replaces nested messages at any depth, and updates the lengths of the enclosing messages.
class Edits {
 public:
  /// `old` must be a non-empty part of the file. A `tag` changes the message's field number.
  void replace(Encoded old, Message fresh, std::optional<uint32_t> tag = {}) {
    edits_[std::to_address(old.begin())] = {std::move(fresh), tag};
  }

  Message applied_to(Encoded message) const;

 private:
  struct Edit {
    Message message;
    std::optional<uint32_t> tag;
  };

  std::map<const char*, Edit> edits_;  ///< Keyed by the old message's address.
};

}  // namespace tenon::onnx
