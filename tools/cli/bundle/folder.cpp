#include "bundle/folder.hpp"

#include <unistd.h>

#include <filesystem>

#include "base/files.hpp"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;

fs::path without_ending(const std::string& path) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(path, ignored).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

fs::path behind_links(const fs::path& path) {
  std::error_code error;
  const fs::path found = fs::canonical(path, error);
  return error ? path : found;
}

}  // namespace

NewFolder::NewFolder(const std::string& path)
    : path_(behind_links(without_ending(path))), draft_(concat(path_, '.', getpid(), ".part")) {}

NewFolder::~NewFolder() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

Status NewFolder::copy(const std::string& source, const std::string& place) {
  if (const auto [taken, is_new] = sources_.emplace(place, source); !is_new)
    return is_same_path(taken->second, source)
               ? Status()
               : invalid(source, " and ", taken->second, " would both be ", place);
  const fs::path target = inside(draft_, place);
  if (draft_.starts_with(without_ending(source).native() + '/'))
    return invalid("the bundle would lie inside ", source, ", which it is to hold");
  TENON_TRY(make_folder(target.parent_path()).context("cannot write ", path_));
  std::error_code error;
  fs::copy(source, target, fs::copy_options::recursive, error);
  if (!error) return {};
  return fail(exists(source) ? TENON_FAILED : TENON_NOT_FOUND, "cannot copy ", source, ": ",
              error.message());
}

Result<std::string> NewFolder::copy_into(const std::string& source, const std::string& folder) {
  const std::string name = without_ending(source).filename();
  std::string place = inside(folder, name);
  for (int number = 2; sources_.contains(place) && !is_same_path(sources_[place], source); ++number)
    place = inside(folder, concat(number, '-', name));
  TENON_TRY(copy(source, place));
  return place;
}

Status NewFolder::write(const std::string& place, std::string_view text) {
  const fs::path target = inside(draft_, place);
  Status status = make_folder(target.parent_path());
  if (status) status = write_file(target, {text});
  return status.context("cannot write ", inside(path_, place));
}

Result<std::map<std::string, uint64_t>> NewFolder::publish() {
  std::map<std::string, uint64_t> sizes;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft_))
    if (entry.is_regular_file()) sizes[entry.path().lexically_relative(draft_)] = entry.file_size();
  std::error_code error;
  if (const fs::file_status replaced = fs::status(path_, error); !error)
    fs::permissions(draft_, replaced.permissions(), error);
  fs::rename(draft_, path_, error);
  if (error) return fail(TENON_FAILED, "cannot write ", path_, ": ", error.message());
  return sizes;
}

}  // namespace tenon::cli
