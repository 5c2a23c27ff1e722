#pragma once

#include <functional>
#include <utility>

namespace tenon::core {

/// Owns an object that a plugin created. `release` is called once, even if the pointer is null.
class Owned {
 public:
  Owned() = default;
  Owned(void* pointer, std::function<void(void*)> release)
      : pointer_(pointer), release_(std::move(release)) {}
  Owned(Owned&& other) noexcept { swap(other); }
  Owned& operator=(Owned other) noexcept {
    swap(other);
    return *this;
  }
  ~Owned() {
    if (release_) release_(pointer_);
  }

  void* get() const { return pointer_; }

 private:
  void swap(Owned& other) noexcept {
    std::swap(pointer_, other.pointer_);
    release_.swap(other.release_);
  }

  void* pointer_ = nullptr;
  std::function<void(void*)> release_;
};

}  // namespace tenon::core
