#pragma once

#include "base/text.hpp"
#include "reports/results.hpp"

namespace tenon::cli {

std::string to_json(const RunResult& result);
std::string to_json(const BenchResult& result);
std::string to_json(const Error& error);
std::string files_to_json(const Strings& files);

/// Chrome's trace event format, with a track for each backend and thread.
std::string to_trace(const std::vector<Slice>& slices, const std::string& model);

struct Fallbacks {
  size_t count = 0;
  size_t node_count = 0;  ///< Counted only if some fell back.
  Strings from;           ///< `from`, `to` and `operators` have no duplicates.
  Strings to;
  Strings operators;
};

/// `plan` is the report of Bindings::explain.
Fallbacks fallbacks_in(const std::string& plan);

}  // namespace tenon::cli
