#include "gemm/block_weights.hpp"

#include <tenon/cpp/float16.hpp>

#include <bit>

#include "base/machine.hpp"
#include "base/stored_numbers.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t half_block = block_length / 2;
using BlockCodes = std::array<uint8_t, block_length>;

template <class T>
T field_at(const uint8_t* bytes) {
  T field;
  std::memcpy(&field, bytes, sizeof field);
  return field;
}

// Byte i has code i and, above it, code i + 16.
BlockCodes split_nibbles(const uint8_t* bytes) {
  BlockCodes codes;
  for (size_t i = 0; i < half_block; ++i) {
    codes[i] = bytes[i] & 15U;
    codes[half_block + i] = bytes[i] >> 4U;
  }
  return codes;
}

// Adds `bits` bits of each of 32 bytes, from bit `from`, to the codes at bit `to`.
void add_bit_plane(const uint8_t* bytes, size_t from, size_t bits, size_t to, BlockCodes& codes) {
  const uint64_t mask = 0x0101010101010101U * ((1U << bits) - 1);
  for (size_t i = 0; i < block_length; i += sizeof mask) {
    const uint64_t merged =
        field_at<uint64_t>(&codes[i]) | (field_at<uint64_t>(bytes + i) >> from & mask) << to;
    std::memcpy(&codes[i], &merged, sizeof merged);
  }
}

// Q4_0, Q4_1, Q5_0 and Q5_1: the factors, with 5 bits a word of the fifth ones, and the nibbles.
template <size_t Bits, size_t Factors>
void decode_nibbles(const uint8_t* record, size_t /*part*/, WeightBlock& block) {
  for (size_t i = 0; i < Factors; ++i) block.factors[i] = field_at<uint16_t>(record + 2 * i);
  const uint8_t* fifths = record + 2 * Factors;
  block.codes = split_nibbles(fifths + (Bits == 5 ? 4 : 0));
  if constexpr (Bits == 5) {
    // Each byte is copied eight times, and copy i keeps bit i. The sum carries that bit to the top.
    std::array<uint64_t, 4> spread;
    for (size_t i = 0; i < spread.size(); ++i)
      spread[i] = (fifths[i] * 0x0101010101010101U & 0x8040201008040201U) + 0x7F7F7F7F7F7F7F7FU;
    add_bit_plane(reinterpret_cast<const uint8_t*>(spread.data()), 7, 1, 4, block.codes);
  }
}

void decode_q8_0(const uint8_t* record, size_t /*part*/, WeightBlock& block) {
  block.factors[0] = field_at<uint16_t>(record);
  block.codes = field_at<BlockCodes>(record + 2);
  for (uint8_t& code : block.codes) code ^= 128U;
}

// Q4_K and Q5_K keep a 6-bit scale and minimum for each block, in the 12 bytes from offset 4.
template <size_t Bits>
void decode_k(const uint8_t* record, size_t part, WeightBlock& block) {
  block.super_factors = field_at<std::array<uint16_t, 2>>(record);
  const auto level = [&](size_t which) -> uint32_t {
    const uint32_t first = record[4 + 4 * which + part % 4];
    return part < 4 ? first % 64 : (record[8 + part] >> 4 * which & 15U) | first / 64 << 4U;
  };
  block.factors = {level(0), 0 - level(1)};
  block.codes = {};
  add_bit_plane(record + (Bits == 5 ? 48 : 16) + part / 2 * 32, part % 2 * 4, 4, 0, block.codes);
  if constexpr (Bits == 5) add_bit_plane(record + 16, part, 1, 4, block.codes);
}

void decode_q6_k(const uint8_t* record, size_t part, WeightBlock& block) {
  block.super_factors.fill(field_at<uint16_t>(record + 208));
  block.factors = {record[192 + 2 * part], record[193 + 2 * part]};
  block.codes = {};
  add_bit_plane(record + part / 4 * 64 + part % 2 * 32, part / 2 % 2 * 4, 4, 0, block.codes);
  add_bit_plane(record + 128 + part / 4 * 32, part % 4 * 2, 2, 4, block.codes);
}

constexpr GgufFormat gguf_formats[] = {
    {"gguf:q4_0", 18, {4, 8}, decode_nibbles<4, 1>},
    {"gguf:q4_1", 20, {4, 0, FactorType::float16, true}, decode_nibbles<4, 2>},
    {"gguf:q5_0", 22, {5, 16}, decode_nibbles<5, 1>},
    {"gguf:q5_1", 24, {5, 0, FactorType::float16, true}, decode_nibbles<5, 2>},
    {"gguf:q8_0", 34, {8, 128}, decode_q8_0},
    {"gguf:q4_k", 144, {4, 0, FactorType::int8, true}, decode_k<4>},
    {"gguf:q5_k", 176, {5, 0, FactorType::int8, true}, decode_k<5>},
    {"gguf:q6_k", 210, {6, 32, FactorType::int8}, decode_q6_k},
};

bool has_super_blocks(const GgufFormat& format) {
  return format.layout.factors == FactorType::int8;
}

const GgufFormat* format_of(Node matmul) {
  return GgufFormat::find(matmul.text("format"), matmul.integer("K"), matmul.input(1).dims()[1]);
}

float from_half_bits(uint32_t bits) {
  return static_cast<float>(std::bit_cast<Float16>(static_cast<uint16_t>(bits)));
}

// The bits of the float16 that equals `real`, if there is one.
std::optional<uint32_t> exact_half_bits(float real) {
  const auto bits = std::bit_cast<uint32_t>(real);
  if (const uint32_t exponent = (bits >> 23U & 255U) - 112; exponent >= 1 && exponent <= 30) {
    if (bits % 0x2000 != 0) return std::nullopt;
    return (bits >> 16U & 0x8000U) | exponent << 10U | (bits >> 13U & 0x3FFU);
  }
  const Float16 half(real);
  return static_cast<float>(half) == real ? std::optional<uint32_t>(half.bits) : std::nullopt;
}

// The zero point of unsigned codes, which for a signed type are its values plus half their range.
int32_t code_zero_point(Value weights, size_t parameter) {
  const int32_t* zeros = weights.type().quantization()->zero_points;
  const int32_t shift = weights.element() == TENON_INT8   ? 128
                        : weights.element() == TENON_INT4 ? 8
                                                          : 0;
  return (zeros ? zeros[parameter] : 0) + shift;
}

}  // namespace

const GgufFormat* GgufFormat::find(std::string_view name, int64_t depth, int64_t row_bytes) {
  const auto* format = std::ranges::find(gguf_formats, name, &GgufFormat::name);
  if (format == std::end(gguf_formats)) return nullptr;
  const auto length =
      static_cast<int64_t>(block_length * (has_super_blocks(*format) ? super_block_blocks : 1));
  const auto bytes = static_cast<int64_t>(format->record_bytes);
  return depth % length == 0 && row_bytes % bytes == 0 && depth / length == row_bytes / bytes
             ? format
             : nullptr;
}

WeightBlock GgufFormat::read(const std::byte* records, size_t index) const {
  const size_t record = has_super_blocks(*this) ? index / super_block_blocks : index;
  WeightBlock block;
  decode(reinterpret_cast<const uint8_t*>(records) + record * record_bytes,
         index % super_block_blocks, block);
  return block;
}

void GgufFormat::dequantize(const std::byte* records, size_t index, float* out) const {
  const WeightBlock block = read(records, index);
  std::array<float, 2> factors;
  for (size_t i = 0; i < factors.size(); ++i)
    factors[i] = has_super_blocks(*this)
                     ? from_half_bits(block.super_factors[i]) *
                           static_cast<float>(static_cast<int8_t>(block.factors[i]))
                     : from_half_bits(block.factors[i]);
  for (size_t i = 0; i < block_length; ++i) {
    const float scale = factors[layout.has_two_scales() ? i / half_block : 0];
    out[i] = scale * static_cast<float>(block.codes[i] - layout.zero_point);
    if (layout.has_offsets) out[i] += factors[1];
  }
}

const char* BlockWeights::unsupported_reason(Node matmul) {
  const Value weights = matmul.input(1);
  if (!weights.is_constant() || weights.type().count() == 0)
    return "its weights are not a constant";
  if (matmul.attribute("format")) return format_of(matmul) ? nullptr : "no kernel for this format";
  if (!is_4_or_8_bit_quantized(weights)) return "its weights do not have 4 or 8 bits";
  const tenon_quantization& parameters = *weights.type().quantization();
  const bool has_whole_blocks = parameters.axis == 1 && parameters.block_size > 0 &&
                                parameters.block_size % block_length == 0 &&
                                weights.dims()[1] % parameters.block_size == 0;
  return has_whole_blocks ? nullptr : "its blocks are not multiples of 32 weights";
}

BlockWeights::BlockWeights(Node matmul)
    : weights_(matmul.input(1)),
      format_(format_of(matmul)),
      row_blocks_((format_ ? matmul.integer("K") : weights_.dims()[1]) / block_length) {
  if (format_) {
    layout_ = format_->layout;
  } else {
    choose_layout();
  }
}

// Weights whose zero points are all in the middle need no offsets, and their scales often fit in
// 16 bits.
void BlockWeights::choose_layout() {
  const tenon_quantization& parameters = *weights_.type().quantization();
  const size_t bits = tenon_element_bits(weights_.element());
  const int32_t middle = 1 << (bits - 1);
  bool is_symmetric = true;
  for (size_t i = 0; i < parameters.count && is_symmetric; ++i)
    is_symmetric = code_zero_point(weights_, i) == middle;
  const bool fit = is_symmetric &&
                   std::ranges::all_of(Span(parameters.scales, parameters.count), [](float scale) {
                     return exact_half_bits(scale).has_value();
                   });
  layout_ = {bits, middle, fit ? FactorType::float16 : FactorType::float32, !is_symmetric};
}

WeightBlock BlockWeights::read(size_t row, size_t block) const {
  const size_t index = row * row_blocks_ + block;
  if (format_) return format_->read(weights_.bytes().data(), index);
  const auto* bytes = reinterpret_cast<const uint8_t*>(weights_.bytes().data()) +
                      index * block_length / 8 * layout_.bits;
  WeightBlock result;
  if (layout_.bits == 8) {
    result.codes = field_at<BlockCodes>(bytes);
  } else {
    const auto pairs = field_at<std::array<uint8_t, half_block>>(bytes);
    for (size_t i = 0; i < half_block; ++i) {
      result.codes[2 * i] = pairs[i] & 15U;
      result.codes[2 * i + 1] = pairs[i] >> 4U;
    }
  }
  if (weights_.element() == TENON_INT8 || weights_.element() == TENON_INT4)
    for (uint8_t& code : result.codes) code ^= layout_.zero_point;

  const tenon_quantization& parameters = *weights_.type().quantization();
  const size_t shared_by = parameters.block_size / block_length;
  const size_t parameter = shared_by == 1 ? index : index / shared_by;
  const float scale = parameters.scales[parameter];
  result.factors[0] = layout_.factors == FactorType::float16 ? exact_half_bits(scale).value_or(0)
                                                             : std::bit_cast<uint32_t>(scale);
  if (layout_.has_offsets)
    result.factors[1] = std::bit_cast<uint32_t>(
        scale * static_cast<float>(layout_.zero_point - code_zero_point(weights_, parameter)));
  return result;
}

}  // namespace tenon::cpu
