#include "base/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tenon::core {
namespace {

Failure system_failure() {
  const int cause = errno;
  const tenon_status code = cause == ENOENT   ? TENON_NOT_FOUND
                            : cause == ENOMEM ? TENON_OUT_OF_MEMORY
                                              : TENON_INVALID;
  return fail(code, "{}", std::generic_category().message(cause));
}

}  // namespace

Result<std::shared_ptr<const MappedFile>> MappedFile::open(const std::string& path) {
  auto file = std::make_shared<MappedFile>();
  // O_NONBLOCK keeps a named pipe from hanging the call.
  int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return system_failure();
  const std::unique_ptr<int, void (*)(const int*)> closer(&descriptor,
                                                          [](const int* open) { close(*open); });

  struct stat status{};
  if (fstat(descriptor, &status) != 0) return system_failure();
  if (!S_ISREG(status.st_mode))
    return invalid("is {}", S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
  if (status.st_size == 0) return file;
  const auto size = static_cast<size_t>(status.st_size);
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (address == MAP_FAILED) return system_failure();
  file->address_ = address;
  file->size_ = size;
  file->is_mapped_ = true;
  return file;
}

std::shared_ptr<const MappedFile> MappedFile::borrow(Bytes bytes) {
  auto file = std::make_shared<MappedFile>();
  file->address_ = const_cast<std::byte*>(bytes.data());
  file->size_ = bytes.size();
  return file;
}

MappedFile::~MappedFile() {
  if (is_mapped_) munmap(address_, size_);
}

bool MappedFile::contains(Bytes part) const {
  // If `part` starts before the mapping, the unsigned subtraction wraps to a huge offset.
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(address_);
  return offset < size_ && part.size() <= size_ - offset;
}

void MappedFile::page_out() const {
  if (is_mapped_) madvise(address_, size_, MADV_DONTNEED);
}

}  // namespace tenon::core
