// A cache file holds a version line, a line with the binary's checksum, the full key and the
// binary. The checksum matters because drivers do not validate the binaries that they load.
#include "driver/binary_cache.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace tenon::opencl {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t max_file_size = uintmax_t{64} << 20U;

// FNV-1a, in 16 hexadecimal digits.
std::string digest(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3U;
  std::string digits;
  for (unsigned shift = 64; shift > 0; shift -= 4)
    digits += "0123456789abcdef"[(hash >> (shift - 4)) % 16];
  return digits;
}

std::string header(const std::string& key, std::string_view binary) {
  return concat("tenon opencl program 1\n", digest(binary), "\n", key, '\0');
}

fs::path default_folder() {
  const auto absolute_from = [](const char* variable) {
    const char* value = secure_getenv(variable);
    return value && *value == '/' ? fs::path(value) : fs::path();
  };
  if (const fs::path cache = absolute_from("XDG_CACHE_HOME"); !cache.empty())
    return cache / "tenon/opencl";
  const fs::path home = absolute_from("HOME");
  return home.empty() ? home : home / ".cache/tenon/opencl";
}

}  // namespace

BinaryCache::BinaryCache(std::string_view option) {
  if (option != "off") folder_ = option == "default" ? default_folder() : fs::path(option);
}

fs::path BinaryCache::path_of(const std::string& key) const {
  return folder_ / (digest(key) + ".bin");
}

std::optional<std::string> BinaryCache::load(const std::string& key) const {
  if (!is_on()) return std::nullopt;
  const fs::path path = path_of(key);
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);  // Fails unless it is a regular file.
  const size_t header_size = header(key, "").size();
  if (error || size <= header_size || size > max_file_size) return std::nullopt;
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents)))
    return std::nullopt;
  std::string binary = contents.substr(header_size);
  if (!contents.starts_with(header(key, binary))) return std::nullopt;
  return binary;
}

Status BinaryCache::store(const std::string& key, const std::string& binary) const {
  const fs::path path = path_of(key);
  const auto failure = [&](std::error_code error) {
    return fail(TENON_FAILED, "cannot write ", path.string(), ": ", error.message());
  };
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) return failure(error);
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return failure({errno, std::generic_category()});
  close(descriptor);

  std::ofstream file(temporary, std::ios::binary);
  file << header(key, binary) << binary;
  file.close();
  if (file) {
    fs::rename(temporary, path, error);
  } else {
    error = std::make_error_code(std::errc::io_error);
  }
  if (!error) return {};
  unlink(temporary.c_str());
  return failure(error);
}

}  // namespace tenon::opencl
