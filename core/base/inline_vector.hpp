#pragma once

#include <array>
#include <initializer_list>

namespace tenon::core {

/// A vector with a fixed capacity and no heap storage, so that constexpr tables can hold it.
template <class T, size_t Capacity>
class InlineVector {
 public:
  constexpr InlineVector() = default;
  constexpr InlineVector(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }

  constexpr void push_back(const T& item) { items_.at(size_++) = item; }

  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return begin() + size_; }
  constexpr const T& back() const { return items_[size_ - 1]; }
  constexpr const T& operator[](size_t index) const { return items_[index]; }

 private:
  std::array<T, Capacity> items_{};
  size_t size_ = 0;
};

}  // namespace tenon::core
