#pragma once

#include "conform/job.hpp"

namespace tenon::cli::conform {

struct Report {
  size_t count(Outcome::State state) const;

  std::string text() const;
  std::string json() const;
  std::string junit() const;

  std::string backend;
  std::vector<Record> records;
};

}  // namespace tenon::cli::conform
