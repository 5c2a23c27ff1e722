#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::generate {

/// Who wrote a byte of a prompt, from the most trusted to the least.
enum class Origin : uint8_t { program, model, user };

/// UTF-8 text that knows the origin of each byte. A chat template works on these, so that the
/// tokenizer can tell the template's control tokens from the same characters in a message.
class Text {
 public:
  Text() = default;
  explicit Text(std::string_view bytes, Origin origin = Origin::program)
      : bytes_(bytes), origins_(bytes.size(), origin) {}

  std::string_view view() const { return bytes_; }
  size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }

  /// The least trusted origin in a range of bytes, which must not be empty.
  Origin origin(size_t start, size_t size = 1) const {
    return *std::max_element(origins_.data() + start, origins_.data() + start + size);
  }

  void append(std::string_view bytes, Origin origin = Origin::program) {
    bytes_ += bytes;
    origins_.resize(bytes_.size(), origin);
  }
  void append(const Text& other, size_t start = 0, size_t size = std::string::npos) {
    const std::string_view part = other.view().substr(start, size);
    bytes_ += part;
    const Origin* first = other.origins_.data() + start;
    origins_.insert(origins_.end(), first, first + part.size());
  }
  Text substr(size_t start, size_t size = std::string::npos) const {
    Text part;
    part.append(*this, start, size);
    return part;
  }

 private:
  std::string bytes_;
  std::vector<Origin> origins_;
};

}  // namespace tenon::generate
