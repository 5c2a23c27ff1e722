// Value parsers shared by config.cpp and train_config.cpp.
#pragma once

#include "options/json_field.hpp"
#include "options/settings.hpp"

namespace tenon::cli {

/// A Key::read function that parses the field with `Read` and stores the result in `Member`.
template <auto Member, auto Read, class Target>
Status into(const Field& field, Target& target) {
  TENON_TRY_ASSIGN(target.*Member, std::invoke(Read, field));
  return {};
}

template <auto Most, int64_t Least = 1>
Result<decltype(Most)> count(const Field& field) {
  TENON_TRY_ASSIGN(const int64_t number, field.integer(Least, Most));
  return static_cast<decltype(Most)>(number);
}

inline Result<double> positive(const Field& field) {
  TENON_TRY_ASSIGN(const double number, field.number());
  if (number <= 0) return field.must_be("above 0");
  return number;
}

inline Result<Strings> texts(const Field& field) { return field.list<std::string>(&Field::text); }

inline Result<std::vector<InputSource>> input_sources(const Field& field) {
  if (field.json().is_object()) return field.entries<InputSource>(&Field::text);
  TENON_TRY_ASSIGN(const Strings files, texts(field));
  std::vector<InputSource> sources;
  for (const std::string& file : files) sources.push_back({.text = file});
  return sources;
}

/// Reads the value of `train`. Its paths stay as they are written.
Result<TrainSettings> read_training(const Field& field);

}  // namespace tenon::cli
