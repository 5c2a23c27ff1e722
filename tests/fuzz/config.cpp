// Fuzzes the parsers of config files and label files.
#include "options/config.hpp"
#include "reports/labels.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  const std::string path = as_file(bytes);
  static_cast<void>(cli::settings_for(path, {}));
  static_cast<void>(cli::read_labels(path));
}
