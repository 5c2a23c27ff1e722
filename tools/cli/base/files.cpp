#include "base/files.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <filesystem>

#include "base/descriptor.hpp"
#include "base/encoding.hpp"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;

Result<std::string> read_at_most(const std::string& path, size_t limit) {
  const Descriptor file(path, O_RDONLY);
  if (!file.is_open()) return last_error(TENON_INVALID);
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (bytes.size() < limit) {
    const ssize_t count =
        read(file.get(), chunk.data(), std::min(chunk.size(), limit - bytes.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return last_error(TENON_INVALID);
    if (count > 0) bytes.append(chunk.data(), static_cast<size_t>(count));
  }
  return bytes;
}

using Parts = std::initializer_list<std::string_view>;

Status write_directly(const std::string& path, int flags, Parts parts) {
  Descriptor file(path, O_WRONLY | flags);
  if (!file.is_open()) return last_error(TENON_FAILED);
  for (const std::string_view part : parts) TENON_TRY(write_all(file.get(), part));
  if (!file.close()) return last_error(TENON_FAILED);
  return {};
}

bool is_pipe_or_device(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// A temporary file next to its target. The destructor removes it unless it was published.
class StagingFile {
 public:
  explicit StagingFile(const std::string& path) {
    std::error_code missing;
    const std::string resolved = fs::canonical(path, missing);
    target_ = missing ? path : resolved;
    path_ = concat(target_, '.', getpid(), ".part");
    unlink(path_.c_str());  // A killed process with the same id may have left one.
  }
  StagingFile(const StagingFile&) = delete;
  StagingFile& operator=(const StagingFile&) = delete;
  ~StagingFile() { unlink(path_.c_str()); }

  Status write(Parts parts) const { return write_directly(path_, O_CREAT | O_EXCL, parts); }
  Status publish() const {
    if (rename(path_.c_str(), target_.c_str()) != 0) return last_error(TENON_FAILED);
    return {};
  }

 private:
  std::string target_;
  std::string path_;
};

}  // namespace

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_same_path(const std::string& a, const std::string& b) {
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  const fs::path place = resolved(a);
  return !place.empty() && place == resolved(b);
}

std::string resolve_beside(const std::string& file, const std::string& path) {
  return fs::path(file).parent_path() / path;
}

std::string join_path(const std::string& folder, const std::string& name) {
  return fs::path(folder) / name;
}

std::string extension_of(const std::string& path) {
  std::string extension = fs::path(path).extension();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

Result<std::string> read_file(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) return Error(TENON_NOT_FOUND, error.message());
  if (fs::is_directory(status)) return invalid("it is a folder, not a file");
  if (!fs::is_regular_file(status) && !fs::is_fifo(status))
    return invalid("it is neither a file nor a pipe");
  return read_at_most(path, SIZE_MAX);
}

std::string peek(const std::string& path, size_t size) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  const Result<std::string> bytes = read_at_most(path, size);
  return bytes ? *bytes : std::string();
}

Result<std::string> read_text(const std::string& path) {
  TENON_TRY_ASSIGN(const std::string bytes, read_file(path));
  std::optional<std::string> text = as_utf8(bytes);
  if (!text || text->find('\0') != std::string::npos)
    return invalid("it is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8");
  return std::move(*text);
}

Status check_empty_or_absent(const std::string& folder) {
  std::error_code error;
  if (!exists(folder) || (fs::is_directory(folder, error) && fs::is_empty(folder, error)))
    return {};
  return invalid("'", folder, "' exists and is not an empty folder; choose another with --output");
}

Status make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return Error(TENON_FAILED, error.message());
  return {};
}

Status write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return last_error(TENON_FAILED);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return {};
}

Status write_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  if (is_pipe_or_device(path)) return write_directly(path, 0, parts);
  const StagingFile staged(path);
  TENON_TRY(staged.write(parts));
  return staged.publish();
}

Status check_writable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return Error(TENON_FAILED, "it is a folder, not a file");
  return is_pipe_or_device(path) ? Status() : StagingFile(path).write({});
}

}  // namespace tenon::cli
