// Writing protocol buffers, mostly out of the bytes of the ones that were read.
#pragma once

#include <tenon/cpp/export.hpp>

#include <map>

#include "format/proto.hpp"
#include "format/wire.hpp"

namespace tenon::onnx {

/// Fields one after another. Whatever it is given as a view must outlive it.
class Message {
 public:
  /// Whole fields, with their tags.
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

/// Calls `visit` with each field and its whole encoding.
template <class Visit>
void for_each_encoded_field(Encoded message, const Visit& visit) {
  const char* start = std::to_address(message.begin());
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    const Field field(reader);
    const char* end = reader.data().data();
    visit(field, std::string_view(std::exchange(start, end), end));
  }
}

/// Replaces messages at any depth, and mends the lengths of those around them.
class Edits {
 public:
  /// `old` is not empty. With a `tag`, the message moves to another field of its parent.
  void replace(Encoded old, Message fresh, std::optional<uint32_t> tag = {}) {
    edits_[std::to_address(old.begin())] = {std::move(fresh), tag};
  }

  Message applied_to(Encoded message) const;

 private:
  struct Edit {
    Message message;
    std::optional<uint32_t> tag;
  };

  std::map<const char*, Edit> edits_;  ///< By where the old message starts.
};

}  // namespace tenon::onnx
