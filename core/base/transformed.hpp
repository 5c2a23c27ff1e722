#pragma once

#include <functional>
#include <vector>

namespace tenon::core {

/// The result of `function`, which may be a pointer to a member, for each item in order.
template <class Items, class Function>
auto transformed(Items&& items, const Function& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *items.begin()))>> results;
  results.reserve(items.size());
  for (auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

}  // namespace tenon::core
