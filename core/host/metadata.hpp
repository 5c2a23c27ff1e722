#pragma once

#include <tenon/graph.h>

#include <map>
#include <memory>

#include "base/result.hpp"

namespace tenon::core {

/// A model's named numbers and strings, such as its vocabulary. Copies share the contents.
class Metadata {
 public:
  /// Copies `item`, whose name must be new.
  [[nodiscard]] Result<> add(const tenon_attribute& item);
  /// Null if there is no such item.
  const tenon_attribute* find(std::string_view key) const;

 private:
  std::map<std::string, std::shared_ptr<const tenon_attribute>, std::less<>> items_;
};

}  // namespace tenon::core
