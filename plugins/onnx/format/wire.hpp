// Protocol-buffer fields, read in place. Malformed bytes throw protozero::exception.
#pragma once

#include <cstdint>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <string_view>

namespace tenon::onnx {

using WireType = protozero::pbf_wire_type;

/// A parse error with a specific message, which protozero's own exceptions lack.
class Malformed : public protozero::exception {
 public:
  explicit Malformed(const char* reason) : reason_(reason) {}
  const char* what() const noexcept override { return reason_; }

 private:
  const char* reason_;
};

/// One field of a message. Every accessor checks the wire type, which protozero only asserts.
class Field {
 public:
  /// Reads the current field of `reader`, and advances past it.
  explicit Field(protozero::pbf_reader& reader) : tag_(reader.tag()), type_(reader.wire_type()) {
    if (type_ != WireType::length_delimited) {
      number_ = type_ == WireType::varint    ? reader.get_uint64()
                : type_ == WireType::fixed32 ? reader.get_fixed32()
                                             : reader.get_fixed64();
      return;
    }
    // protozero truncates lengths to 32 bits, and a graph can be larger than 4 GiB.
    const char* at = reader.data().data();
    const char* end = at + reader.length();
    const uint64_t length = protozero::decode_varint(&at, end);
    if (length > static_cast<uint64_t>(end - at)) throw protozero::end_of_buffer_exception();
    bytes_ = {at, length};
    reader = protozero::pbf_reader(at + length, static_cast<size_t>(end - at) - length);
  }

  uint32_t tag() const { return tag_; }
  bool is_packed() const { return type_ == WireType::length_delimited; }

  uint64_t number(WireType type) const { return expect(type), number_; }
  int64_t integer() const { return static_cast<int64_t>(number(WireType::varint)); }
  std::string_view bytes() const { return expect(WireType::length_delimited), bytes_; }

  /// Visits the bits of each item of a repeated field, whether it is packed or not.
  template <class Visit>
  void for_each_number(WireType type, const Visit& visit) const {
    if (!is_packed()) {
      visit(number(type));
      return;
    }
    const size_t width = type == WireType::fixed32 ? 4 : 8;
    const char* end = bytes_.data() + bytes_.size();
    for (const char* at = bytes_.data(); at != end;) {
      uint64_t bits = 0;
      if (type == WireType::varint) {
        bits = protozero::decode_varint(&at, end);
      } else {
        if (static_cast<size_t>(end - at) < width) throw protozero::end_of_buffer_exception();
        std::memcpy(&bits, at, width);
        at += width;
      }
      visit(bits);
    }
  }

 private:
  void expect(WireType type) const {
    if (type_ != type) throw Malformed("a field has the wrong wire type");
  }

  uint32_t tag_;
  WireType type_;
  uint64_t number_ = 0;
  std::string_view bytes_;
};

template <class Visit>
void for_each_field(std::string_view message, const Visit& visit) {
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();)
    visit(Field(reader));
}

}  // namespace tenon::onnx
