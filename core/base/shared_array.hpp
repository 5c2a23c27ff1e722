#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace tenon::core {

/// An immutable array whose copies share the items. They may lie in a mapped file.
template <class T>
class SharedArray : public std::span<const T> {
 public:
  SharedArray() = default;
  SharedArray(std::span<const T> items, std::shared_ptr<const void> owner)
      : std::span<const T>(items), owner_(std::move(owner)) {}
  SharedArray(std::vector<T> items)
      : SharedArray(std::make_shared<const std::vector<T>>(std::move(items))) {}
  SharedArray(std::initializer_list<T> items) : SharedArray(std::vector<T>(items)) {}

  SharedArray prefix(size_t count) const { return {this->first(count), owner_}; }
  bool operator==(const SharedArray& other) const {
    return this->size() == other.size() &&
           (this->data() == other.data() || std::equal(this->begin(), this->end(), other.begin()));
  }

 private:
  explicit SharedArray(const std::shared_ptr<const std::vector<T>>& items)
      : SharedArray(*items, items) {}

  std::shared_ptr<const void> owner_;
};

}  // namespace tenon::core
