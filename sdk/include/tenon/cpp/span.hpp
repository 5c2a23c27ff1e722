// Non-owning array views, since C++17 has no std::span.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <vector>

namespace tenon {

template <class T>
class Span {
 public:
  using value_type = std::remove_cv_t<T>;

  constexpr Span() = default;
  constexpr Span(T* data, size_t size) : data_(data), size_(size) {}
  template <class Container, class = std::enable_if_t<std::is_convertible_v<
                                 decltype(std::data(std::declval<Container&>())), T*>>>
  constexpr Span(Container&& items) : Span(std::data(items), std::size(items)) {}

  constexpr T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](size_t index) const { return data_[index]; }
  constexpr T& front() const { return data_[0]; }
  constexpr T& back() const { return data_[size_ - 1]; }
  constexpr Span first(size_t count) const { return {data_, count}; }
  constexpr Span subspan(size_t offset) const { return {data_ + offset, size_ - offset}; }
  constexpr Span subspan(size_t offset, size_t count) const { return {data_ + offset, count}; }
  std::vector<value_type> to_vector() const { return {begin(), end()}; }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

/// An array of pointers to C structs, whose elements are returned wrapped in `View`.
template <class View, class Struct>
class ViewList {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = View;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = View;

    View operator*() const { return View(*at); }
    Iterator& operator++() { return ++at, *this; }
    Iterator operator++(int) { return {at++}; }
    bool operator==(const Iterator& other) const { return at == other.at; }
    bool operator!=(const Iterator& other) const { return at != other.at; }

    const Struct* const* at;
  };

  ViewList(const Struct* const* items, size_t size) : items_(items), size_(size) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Iterator begin() const { return {items_}; }
  Iterator end() const { return {items_ + size_}; }
  /// An index past the end returns a null view, like an omitted optional operand.
  View operator[](size_t index) const { return View(index < size_ ? items_[index] : nullptr); }
  View front() const { return (*this)[0]; }
  View back() const { return (*this)[size_ - 1]; }

 private:
  const Struct* const* items_;
  size_t size_;
};

}  // namespace tenon
