#pragma once

#include <map>
#include <mutex>

#include "base/aligned_bytes.hpp"

namespace tenon::core {

using SharedBytes = std::shared_ptr<const AlignedBytes>;

/// Lets the sessions of a model find each other's immutable buffers. It keeps none of them alive.
/// Safe from any thread.
class SharedBytesCache {
 public:
  /// Null if no live buffer has this key.
  SharedBytes find(const std::string& key) const;

  /// Returns the key's buffer, which is not `bytes` if another thread came first.
  SharedBytes insert(const std::string& key, AlignedBytes bytes);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const AlignedBytes>> entries_;
  size_t sweep_at_ = 64;
};

}  // namespace tenon::core
