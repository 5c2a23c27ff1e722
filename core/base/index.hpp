// Strongly typed indices, and vectors that accept only their own index type.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace tenon::core {

/// A default-constructed Index is invalid and converts to false.
template <class Tag>
class Index {
 public:
  constexpr Index() = default;
  constexpr explicit Index(size_t value) : value_(static_cast<uint32_t>(value)) {}

  constexpr uint32_t value() const { return value_; }
  constexpr explicit operator bool() const { return value_ != UINT32_MAX; }
  constexpr auto operator<=>(const Index&) const = default;

 private:
  uint32_t value_ = UINT32_MAX;
};

/// The indices in [0, count), for a range-based for loop.
template <class Id>
struct IndexRange {
  struct Iterator {
    Id operator*() const { return Id(at); }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
    size_t at;
  };
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
  size_t count;
};

template <class Id, class T>
class IndexedVector {
 public:
  IndexedVector() = default;
  explicit IndexedVector(size_t size) : items_(size) {}

  Id push(T item) {
    items_.push_back(std::move(item));
    return Id(items_.size() - 1);
  }
  decltype(auto) operator[](Id id) { return items_[id.value()]; }
  decltype(auto) operator[](Id id) const { return items_[id.value()]; }

  bool contains(Id id) const { return id.value() < items_.size(); }
  size_t size() const { return items_.size(); }
  IndexRange<Id> ids() const { return {items_.size()}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace tenon::core
