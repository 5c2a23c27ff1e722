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

using ByteVector = uint8_t __attribute__((vector_size(half_block)));

// Byte i has code i and, above it, code i + 16.
BlockCodes split_nibbles(ByteVector bytes) {
  const ByteVector halves[] = {bytes & 15, bytes >> 4};
  return std::bit_cast<BlockCodes>(halves);
}

// Byte i has code 2i and, above it, code 2i + 1.
BlockCodes split_pairs(ByteVector bytes) {
  const ByteVector even = bytes & 15;
  const ByteVector odd = bytes >> 4;
  const ByteVector halves[] = {
      __builtin_shufflevector(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
      __builtin_shufflevector(even, odd, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                              31)};
  return std::bit_cast<BlockCodes>(halves);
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
  block.codes = split_nibbles(field_at<ByteVector>(fifths + (Bits == 5 ? 4 : 0)));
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

template <void (*Decode)(const uint8_t* record, size_t part, WeightBlock& block)>
void decode_all(const GgufFormat& format, const uint8_t* records, Span<WeightBlock> blocks) {
  const size_t parts = format.record_blocks();
  for (size_t first = 0; first < blocks.size(); first += parts, records += format.record_bytes)
    for (size_t part = 0; part < parts; ++part) Decode(records, part, blocks[first + part]);
}

constexpr GgufFormat gguf_formats[] = {
    {"gguf:q4_0", 18, {4, 8}, decode_all<decode_nibbles<4, 1>>},
    {"gguf:q4_1", 20, {4, 0, FactorType::float16, true}, decode_all<decode_nibbles<4, 2>>},
    {"gguf:q5_0", 22, {5, 16}, decode_all<decode_nibbles<5, 1>>},
    {"gguf:q5_1", 24, {5, 0, FactorType::float16, true}, decode_all<decode_nibbles<5, 2>>},
    {"gguf:q8_0", 34, {8, 128}, decode_all<decode_q8_0>},
    {"gguf:q4_k", 144, {4, 0, FactorType::int8, true}, decode_all<decode_k<4>>},
    {"gguf:q5_k", 176, {5, 0, FactorType::int8, true}, decode_all<decode_k<5>>},
    {"gguf:q6_k", 210, {6, 32, FactorType::int8}, decode_all<decode_q6_k>},
};

const GgufFormat* format_of(Node matmul) {
  return GgufFormat::find(matmul.text("format"), matmul.integer("K"), matmul.input(1).dims()[1]);
}

float from_half_bits(uint32_t bits) {
  return static_cast<float>(std::bit_cast<Float16>(static_cast<uint16_t>(bits)));
}

// For a number that `is_normal_half`. It is much faster than Float16's rounding.
uint32_t truncated_half_bits(float real) {
  const auto bits = std::bit_cast<uint32_t>(real);
  return (bits >> 16U & 0x8000U) | (real == 0 ? 0 : ((bits >> 13U) - (112U << 10U)) & 0x7FFFU);
}

bool is_normal_half(float real) {
  const float magnitude = std::abs(real);
  return std::bit_cast<uint32_t>(real) % 0x2000 == 0 &&
         (real == 0 || (magnitude >= 0x1p-14F && magnitude < 0x1p16F));
}

bool fits_in_half(float real) {
  return is_normal_half(real) || static_cast<float>(Float16(real)) == real;
}

// What turns the values of a signed type into unsigned codes.
int32_t code_shift(Value weights) {
  return weights.element() == TENON_INT8 ? 128 : weights.element() == TENON_INT4 ? 8 : 0;
}

}  // namespace

const GgufFormat* GgufFormat::find(std::string_view name, int64_t depth, int64_t row_bytes) {
  const auto* format = std::ranges::find(gguf_formats, name, &GgufFormat::name);
  if (format == std::end(gguf_formats)) return nullptr;
  const auto length = static_cast<int64_t>(block_length * format->record_blocks());
  const auto bytes = static_cast<int64_t>(format->record_bytes);
  return depth % length == 0 && row_bytes % bytes == 0 && depth / length == row_bytes / bytes
             ? format
             : nullptr;
}

void GgufFormat::dequantize(const std::byte* records, size_t index, float* out) const {
  std::array<WeightBlock, super_block_blocks> memory;
  const Span<WeightBlock> blocks(memory.data(), record_blocks());
  decode(*this, reinterpret_cast<const uint8_t*>(records) + index * record_bytes, blocks);
  for (const WeightBlock& block : blocks) {
    const auto factor = [&](size_t i) {
      if (layout.factors == FactorType::float16) return from_half_bits(block.factors[i]);
      return from_half_bits(block.super_factors[i]) *
             static_cast<float>(static_cast<int8_t>(block.factors[i]));
    };
    const std::array factors{factor(0), factor(1)};
    for (size_t i = 0; i < block_length; ++i, ++out) {
      const float scale = factors[layout.has_two_scales() ? i / half_block : 0];
      *out = scale * static_cast<float>(block.codes[i] - layout.zero_point);
      if (layout.has_offsets) *out += factors[1];
    }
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
  const int32_t zero = middle - code_shift(weights_);
  const int32_t* zeros = parameters.zero_points;
  const bool is_symmetric =
      zeros ? std::cmp_equal(std::count(zeros, zeros + parameters.count, zero), parameters.count)
            : zero == 0;
  const bool fit =
      is_symmetric && std::ranges::all_of(Span(parameters.scales, parameters.count),
                                          [](float scale) { return fits_in_half(scale); });
  layout_ = {bits, middle, fit ? FactorType::float16 : FactorType::float32, !is_symmetric};
}

void BlockWeights::read(size_t row, Span<WeightBlock> blocks) const {
  if (format_) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(weights_.bytes().data());
    format_->decode(*format_, bytes + row * weights_.dims()[1], blocks);
  } else {
    read_codes(row, blocks);
    read_factors(row, blocks);
  }
}

void BlockWeights::read_codes(size_t row, Span<WeightBlock> blocks) const {
  const size_t size = block_length * layout_.bits / 8;
  const auto* bytes =
      reinterpret_cast<const uint8_t*>(weights_.bytes().data()) + row * row_blocks_ * size;
  const auto shift = static_cast<uint8_t>(code_shift(weights_));
  for (WeightBlock& block : blocks) {
    if (size == block_length) {
      block.codes = field_at<BlockCodes>(bytes);
      for (uint8_t& code : block.codes) code ^= shift;
    } else {
      block.codes = split_pairs(field_at<ByteVector>(bytes) ^ static_cast<uint8_t>(shift * 17));
    }
    bytes += size;
  }
}

void BlockWeights::read_factors(size_t row, Span<WeightBlock> blocks) const {
  const tenon_quantization& parameters = *weights_.type().quantization();
  const size_t sharing = parameters.block_size / block_length;
  const int32_t middle = layout_.zero_point - code_shift(weights_);
  const bool are_halves = layout_.factors == FactorType::float16;
  size_t index = row * row_blocks_ / sharing;
  for (size_t first = 0; first < blocks.size(); first += sharing, ++index) {
    const float scale = parameters.scales[index];
    const int32_t zero = parameters.zero_points ? parameters.zero_points[index] : 0;
    const uint32_t bits = !are_halves             ? std::bit_cast<uint32_t>(scale)
                          : is_normal_half(scale) ? truncated_half_bits(scale)
                                                  : Float16(scale).bits;
    for (size_t i = 0; i < sharing; ++i)
      blocks[first + i].factors = {
          bits, std::bit_cast<uint32_t>(scale * static_cast<float>(middle - zero))};
  }
}

}  // namespace tenon::cpu
