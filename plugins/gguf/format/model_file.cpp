#include "format/model_file.hpp"

#include <algorithm>
#include <bit>

namespace tenon::gguf {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t max_rank = 4;
constexpr uint32_t array_type = 9;

// Reads the header's fields in order.
class HeaderReader {
 public:
  HeaderReader(Bytes bytes, uint64_t max_bytes) : bytes_(bytes), max_bytes_(max_bytes) {}

  size_t position() const { return position_; }

  template <class T>
  Result<T> field() {
    if constexpr (std::is_same_v<T, std::string>) {
      TENON_TRY_ASSIGN(const uint64_t size, field<uint64_t>());
      TENON_TRY_ASSIGN(const Bytes text, take(size));
      TENON_TRY(reserve(size));
      return T(reinterpret_cast<const char*>(text.data()), text.size());
    } else {
      TENON_TRY_ASSIGN(const Bytes stored, take(sizeof(T)));
      T number;
      std::memcpy(&number, stored.data(), sizeof number);
      return number;
    }
  }

  // Names and the strings of a list are handed on as C strings.
  Result<std::string> c_string() {
    Result<std::string> text = field<std::string>();
    if (text && text->find('\0') != std::string::npos)
      return unsupported("the string that ends at byte ", position_, " has a NUL character");
    return text;
  }

  Result<Attribute::Data> key_value() {
    TENON_TRY_ASSIGN(uint32_t type, field<uint32_t>());
    std::optional<uint64_t> count;
    if (type == array_type) {
      TENON_TRY_ASSIGN(type, field<uint32_t>());
      TENON_TRY_ASSIGN(count, field<uint64_t>());
    }
    using Read = Result<Attribute::Data> (HeaderReader::*)(std::optional<uint64_t>);
    // In the order of the format's type numbers, in which 7 is bool.
    constexpr Read readers[] = {&HeaderReader::items<uint8_t, int64_t>,
                                &HeaderReader::items<int8_t, int64_t>,
                                &HeaderReader::items<uint16_t, int64_t>,
                                &HeaderReader::items<int16_t, int64_t>,
                                &HeaderReader::items<uint32_t, int64_t>,
                                &HeaderReader::items<int32_t, int64_t>,
                                &HeaderReader::items<float, float>,
                                &HeaderReader::items<uint8_t, int64_t>,
                                &HeaderReader::items<std::string, std::string>,
                                nullptr,
                                &HeaderReader::items<uint64_t, int64_t>,
                                &HeaderReader::items<int64_t, int64_t>,
                                &HeaderReader::items<double, float>};
    if (type == array_type) return unsupported("an array of arrays is not supported");
    if (type >= std::size(readers)) return invalid("its type ", type, " is unknown");
    return (this->*readers[type])(count);
  }

  Result<TensorRecord> tensor_record() {
    TensorRecord record;
    TENON_TRY_ASSIGN(const uint32_t rank, field<uint32_t>());
    if (rank > max_rank) return invalid("it has ", rank, " axes, but may have at most ", max_rank);
    record.dims.resize(rank);
    for (size_t axis = rank; axis-- > 0;) {
      TENON_TRY_ASSIGN(record.dims[axis], field<int64_t>());
    }
    TENON_TRY_ASSIGN(record.type, field<uint32_t>());
    TENON_TRY_ASSIGN(record.offset, field<uint64_t>());
    return record;
  }

 private:
  Error truncated() const {
    return invalid("the file is truncated or damaged: its header needs more than its ",
                   bytes_.size(), " bytes");
  }

  Result<Bytes> take(uint64_t size) {
    if (size > bytes_.size() - position_) return truncated();
    return bytes_.subspan(std::exchange(position_, position_ + size), size);
  }

  Status reserve(uint64_t size) {
    reserved_ += size;
    if (reserved_ <= max_bytes_) return {};
    return invalid("the header takes more bytes than the limit 'tensor_bytes' of ", max_bytes_,
                   " allows");
  }

  // Reads a list, or one value if there is no count.
  template <class Stored, class Wide>
  Result<Attribute::Data> items(std::optional<uint64_t> count) {
    if (!count) {
      TENON_TRY_ASSIGN(Stored item, field<Stored>());
      return static_cast<Wide>(std::move(item));
    }
    if (*count > bytes_.size() - position_) return truncated();
    TENON_TRY(reserve(*count * sizeof(Wide)));
    std::vector<Wide> list(*count);
    for (Wide& item : list) {
      if constexpr (std::is_same_v<Stored, std::string>) {
        TENON_TRY_ASSIGN(item, c_string());
      } else {
        TENON_TRY_ASSIGN(const Stored number, field<Stored>());
        item = static_cast<Wide>(number);  // NOLINT(bugprone-signed-char-misuse): it is a number.
      }
    }
    return list;
  }

  Bytes bytes_;
  uint64_t max_bytes_;
  size_t position_ = 0;
  uint64_t reserved_ = 0;
};

// Versions 2 and 3 differ only in that the latter may be big-endian.
Status read_version(HeaderReader& header) {
  TENON_TRY(header.field<uint32_t>());  // The magic number, which the manifest has matched.
  TENON_TRY_ASSIGN(const uint32_t version, header.field<uint32_t>());
  if (version == 2 || version == 3) return {};
  if (version == 3U << 24U) return unsupported("a big-endian GGUF file is not supported");
  return unsupported("GGUF version ", version, " is not supported, only 2 and 3");
}

Status read_keys(HeaderReader& header, uint64_t count, ModelFile& file) {
  for (uint64_t i = 0; i < count; ++i) {
    TENON_TRY_ASSIGN(const std::string name, header.c_string());
    TENON_TRY_ASSIGN(Attribute::Data value, header.key_value().context("key '", name, "'"));
    if (!file.keys.emplace(name, Attribute{name, std::move(value)}).second)
      return invalid("the key '", name, "' is given twice");
  }
  return {};
}

Status read_tensor_records(HeaderReader& header, uint64_t count, ModelFile& file) {
  for (uint64_t i = 0; i < count; ++i) {
    TENON_TRY_ASSIGN(const std::string name, header.c_string());
    TENON_TRY_ASSIGN(TensorRecord record, header.tensor_record().context("tensor '", name, "'"));
    if (!file.tensors.emplace(name, std::move(record)).second)
      return invalid("the tensor '", name, "' is given twice");
  }
  return {};
}

}  // namespace

Result<ModelFile> ModelFile::read(Bytes bytes, uint64_t max_bytes) {
  HeaderReader header(bytes, max_bytes);
  TENON_TRY(read_version(header));
  TENON_TRY_ASSIGN(const uint64_t tensor_count, header.field<uint64_t>());
  TENON_TRY_ASSIGN(const uint64_t key_count, header.field<uint64_t>());
  ModelFile file;
  TENON_TRY(read_keys(header, key_count, file));
  TENON_TRY(read_tensor_records(header, tensor_count, file));

  TENON_TRY_ASSIGN(const int64_t alignment, file.value<int64_t>("general.alignment", 32));
  const auto step = static_cast<uint64_t>(alignment);
  if (alignment < 1 || !std::has_single_bit(step))
    return invalid("the alignment ", alignment, " is not a power of two");
  const uint64_t start = (header.position() + step - 1) / step * step;
  file.data = bytes.subspan(std::min<uint64_t>(start, bytes.size()));
  return file;
}

}  // namespace tenon::gguf
