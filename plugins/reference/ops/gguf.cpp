// DequantizePacked and DequantizeRows: the block formats of GGUF, in float32 arithmetic.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/elements.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Reads the fields of one block. Offsets are in bytes.
class GgufBlock {
 public:
  GgufBlock(const uint8_t* bytes, Reader<double> read_half)
      : bytes_(bytes), read_half_(read_half) {}

  int byte(int offset) const { return bytes_[offset]; }
  int signed_byte(int offset) const { return static_cast<int8_t>(bytes_[offset]); }
  float single(int offset) const {
    float number = 0;
    std::memcpy(&number, bytes_ + offset, sizeof number);
    return number;
  }
  float half(int offset) const {
    const auto bits = static_cast<uint16_t>(byte(offset) | byte(offset + 1) << 8);
    double number = 0;
    read_half_(&bits, {}, &number);
    return static_cast<float>(number);
  }
  /// Item `index` of an array of `bits`-bit codes. Each run of `run` bytes holds its first `run`
  /// codes in the lowest bits of each byte, the next `run` codes above those, and so on.
  int code(int offset, int bits, int run, int index) const {
    const int per_run = run * 8 / bits;
    const int stored = byte(offset + index / per_run * run + index % run);
    return stored >> (index % per_run / run * bits) & ((1 << bits) - 1);
  }

 private:
  const uint8_t* bytes_;
  Reader<double> read_half_;
};

float times(float scale, int level) { return scale * static_cast<float>(level); }

int five_bits(GgufBlock b, int offset, int i) {
  return b.code(offset + 4, 4, 16, i) | b.code(offset, 1, 1, i) << 4;
}

// The levels of the non-linear 4-bit formats, and twice the values of the 4-bit float E2M1.
constexpr int iq4_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                              1,    13,   25,  38,  53,  69,  89,  113};
constexpr int fp4_levels[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

float q2_k(GgufBlock b, int i) {
  const int scales = b.byte(i / 16);
  return times(times(b.half(80), scales % 16), b.code(16, 2, 32, i)) -
         times(b.half(82), scales / 16);
}

float q3_k(GgufBlock b, int i) {
  const int scale = b.code(96, 4, 8, i / 16) | b.code(104, 2, 4, i / 16) << 4;
  const int level = b.code(32, 2, 32, i) | b.code(0, 1, 32, i) << 2;
  return times(times(b.half(108), scale - 32), level - 4);
}

// Q4_K and Q5_K keep a 6-bit scale and minimum for each 32 elements, in the 12 bytes from offset 4.
float scaled_k(GgufBlock b, int i, int level) {
  const auto field = [b, group = i / 32](int which) {
    const int shared = b.byte(4 + 4 * which + group % 4);
    return group < 4 ? shared % 64 : b.code(12, 4, 4, 4 * which + group % 4) | shared / 64 << 4;
  };
  return times(times(b.half(0), field(0)), level) - times(b.half(2), field(1));
}

float q6_k(GgufBlock b, int i) {
  const int level = b.code(0, 4, 64, i) | b.code(128, 2, 32, i) << 4;
  return times(times(b.half(208), b.signed_byte(192 + i / 16)), level - 32);
}

float iq4_xs(GgufBlock b, int i) {
  const int scale = b.code(4, 4, 1, i / 32) | b.code(2, 2, 1, i / 32) << 4;
  return times(times(b.half(0), scale - 32), iq4_levels[b.code(8, 4, 16, i)]);
}

// Runs of 32, 16 and 4 bytes hold up to five ternary digits in each byte, as a fraction of 256.
float tq1_0(GgufBlock b, int i) {
  constexpr int powers[] = {1, 3, 9, 27, 81};
  const auto digit = [&](int offset, int run) {
    const int index = i - 5 * offset;
    return b.byte(offset + index % run) * powers[index / run] % 256 * 3 / 256;
  };
  if (i < 160) return times(b.half(52), digit(0, 32) - 1);
  return times(b.half(52), (i < 240 ? digit(32, 16) : digit(48, 4)) - 1);
}

float mxfp4(GgufBlock b, int i) {
  return times(std::ldexp(1.0F, b.byte(0) - 128), fp4_levels[b.code(1, 4, 16, i)]);
}

// Each 16 elements have an unsigned E4M3 scale, whose NaN counts as zero.
float nvfp4(GgufBlock b, int i) {
  const int bits = b.byte(i / 16) == 127 ? 0 : b.byte(i / 16);
  const int exponent = bits / 8 % 16;
  const int significand = bits % 8 + (exponent > 0 ? 8 : 0);
  return times(std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - 11),
               fp4_levels[b.code(4, 4, 8, i)]);
}

struct GgufFormat {
  std::string_view name;
  int elements;
  int bytes;
  float (*decode)(GgufBlock block, int element);
};

constexpr GgufFormat gguf_formats[] = {
    {"gguf:q1_0", 128, 18,
     [](GgufBlock b, int i) { return times(b.half(0), 2 * b.code(2, 1, 1, i) - 1); }},
    {"gguf:q2_0", 64, 18,
     [](GgufBlock b, int i) { return times(b.half(0), b.code(2, 2, 1, i) - 1); }},
    {"gguf:q4_0", 32, 18,
     [](GgufBlock b, int i) { return times(b.half(0), b.code(2, 4, 16, i) - 8); }},
    {"gguf:q4_1", 32, 20,
     [](GgufBlock b, int i) { return times(b.half(0), b.code(4, 4, 16, i)) + b.half(2); }},
    {"gguf:q5_0", 32, 22,
     [](GgufBlock b, int i) { return times(b.half(0), five_bits(b, 2, i) - 16); }},
    {"gguf:q5_1", 32, 24,
     [](GgufBlock b, int i) { return times(b.half(0), five_bits(b, 4, i)) + b.half(2); }},
    {"gguf:q8_0", 32, 34,
     [](GgufBlock b, int i) { return times(b.half(0), b.signed_byte(2 + i)); }},
    {"gguf:q8_1", 32, 36,
     [](GgufBlock b, int i) { return times(b.half(0), b.signed_byte(4 + i)); }},
    {"gguf:q2_k", 256, 84, q2_k},
    {"gguf:q3_k", 256, 110, q3_k},
    {"gguf:q4_k", 256, 144,
     [](GgufBlock b, int i) { return scaled_k(b, i, b.code(16, 4, 32, i)); }},
    {"gguf:q5_k", 256, 176,
     [](GgufBlock b, int i) {
       return scaled_k(b, i, b.code(48, 4, 32, i) | b.code(16, 1, 32, i) << 4);
     }},
    {"gguf:q6_k", 256, 210, q6_k},
    {"gguf:q8_k", 256, 292,
     [](GgufBlock b, int i) { return times(b.single(0), b.signed_byte(4 + i)); }},
    {"gguf:iq4_nl", 32, 18,
     [](GgufBlock b, int i) { return times(b.half(0), iq4_levels[b.code(2, 4, 16, i)]); }},
    {"gguf:iq4_xs", 256, 136, iq4_xs},
    {"gguf:tq1_0", 256, 54, tq1_0},
    {"gguf:tq2_0", 256, 66,
     [](GgufBlock b, int i) { return times(b.half(64), b.code(0, 2, 32, i) - 1); }},
    {"gguf:mxfp4", 32, 17, mxfp4},
    {"gguf:nvfp4", 64, 36, nvfp4},
};

Result<Executable> dequantize_packed(const KernelArgs& args) {
  const Node node = args.node();
  const std::string_view name = node.text("format");
  const auto* format = std::ranges::find(gguf_formats, name, &GgufFormat::name);
  if (format == std::end(gguf_formats))
    return unsupported("the format '", name, "' is not supported");
  const Value output = node.output();
  const int64_t blocks = output.type().count() / format->elements;
  const int64_t size = node.input(0).type().count();
  if (output.dims().back() % format->elements != 0 || size % format->bytes != 0 ||
      size / format->bytes != blocks)
    return invalid(size, " bytes do not hold the shape ", output.dims(), " in the format '", name,
                   "', which takes ", format->bytes, " bytes for each ", format->elements,
                   " elements of a row");
  return [=, read_half = reader_of<double>(TENON_FLOAT16),
          write = writer_of<double>(output)](const RunArgs& run) {
    std::array<double, block_size> numbers;
    for (int64_t index = 0; index < blocks; ++index) {
      const GgufBlock block(run.input<uint8_t>(0) + index * format->bytes, read_half);
      for (int i = 0; i < format->elements; ++i) numbers[i] = format->decode(block, i);
      write(run.output<void>(), {index * format->elements, format->elements}, numbers.data());
    }
    return Status();
  };
}

}  // namespace

KernelTable gguf_kernels() {
  return {{"DequantizePacked", dequantize_packed, opset_29}, {"DequantizeRows", dequantize_packed}};
}

}  // namespace tenon::reference
