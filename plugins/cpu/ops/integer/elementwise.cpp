// Quantised elementwise operators. Each tile is dequantised, passed through the float kernel and
// quantised again while it is in the cache. That matches `reference` only for a single correctly
// rounded operation, so other functions use a lookup table computed in double precision.
#include <cmath>

#include "base/byte_table.hpp"
#include "base/loop_nest.hpp"
#include "gemm/integer_loops.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t tile_size = LoopNest<1>::tile_size;

// Reads and writes ranges of a tensor as floats. A quantised tensor goes through a buffer.
class Staging {
 public:
  Staging(const Machine& machine, Encoding encoding)
      : kernels_(machine.simd->integers), encoding_(encoding) {}

  const float* read(const void* tensor, size_t at, size_t size, float* buffer) const {
    if (is_float()) return static_cast<const float*>(tensor) + at;
    kernels_->dequantize.of(encoding_.storage)(advanced(tensor, encoding_.storage, at), encoding_,
                                               buffer, size);
    return buffer;
  }

  float* place_for(void* tensor, size_t at, float* buffer) const {
    return is_float() ? static_cast<float*>(tensor) + at : buffer;
  }
  // A float tensor needs no copy, because `place_for` returned a pointer into it.
  void write(const float* reals, size_t size, void* tensor, size_t at) const {
    if (is_float()) return;
    kernels_->quantize.of(encoding_.storage)(reals, encoding_,
                                             advanced(tensor, encoding_.storage, at), size);
  }

 private:
  bool is_float() const { return encoding_.storage == Storage::float32; }

  const IntegerKernels* kernels_;
  Encoding encoding_;
};

std::optional<Encoding> source_encoding(Value value) {
  if (value.type().quantization() || is_plain_float(value)) return encoding_of(value);
  return plain_encoding_of(value.element());
}

bool converts(Node node) {
  const Value input = node.input(0);
  return source_encoding(input) && encoding_of(node.output()) &&
         !(is_plain_float(input) && is_plain_float(node.output()));
}

const char* activation_unsupported_reason(Node node) {
  return Activation::of(node) ? nullptr : "its kernel needs constant parameters";
}

// Runs a Cast or an activation whose input and output may have different encodings.
Result<Executable> convert(const Request& request) {
  const Node node = request.head();
  const Staging in(request.machine, *source_encoding(node.input(0)));
  const Staging out(request.machine, *encoding_of(node.output()));
  const Activation activation = Activation::of(node).value_or(Activation());
  return [=, nest = LoopNest<1>::of(node), machine = request.machine](const RunArgs& args) {
    nest.run(machine, [&](const auto& at, size_t, size_t size) {
      float buffer[tile_size];
      float* place = out.place_for(args.output<void>(), at[0], buffer);
      const float* reals = in.read(args.input<void>(0), at[0], size, place);
      if (!activation.is_identity()) {
        activation.apply(*machine.simd, reals, place, size);
        reals = place;
      }
      out.write(reals, size, args.output<void>(), at[0]);
    });
    return Status();
  };
}

bool is_quantized_unary(Node node) { return converts(node) && encoding_of(node.input(0)); }

bool is_quantized_binary(Node node) {
  return node.inputs().size() == 2 && encoding_of(node.input(0)) && encoding_of(node.input(1)) &&
         encoding_of(node.output());
}

// Fuse only into a quantised output, where the activation is a clamp and so stays exact.
Fusions quantized_binary_fusions(Node node) {
  return {.activation = !is_plain_float(node.output())};
}

template <Binary Function>
Result<Executable> quantized_binary(const Request& request) {
  const Node node = request.head();
  const auto nest = LoopNest<3>::of(node);
  const std::array ins{Staging(request.machine, *encoding_of(node.input(0))),
                       Staging(request.machine, *encoding_of(node.input(1)))};
  const Staging out(request.machine, output_encoding(request.pattern));
  return [=, machine = request.machine](const RunArgs& args) {
    nest.run(machine, [&](const auto& at, size_t rows, size_t columns) {
      float buffers[3][tile_size];
      // A tile is part of one row or several whole rows, so it is contiguous in each operand.
      const auto operand = [&](size_t i) {
        const int64_t stride = nest.rows().strides[i];
        const bool repeats = nest.columns().strides[i] == 0;
        const size_t size = (rows - 1) * stride + (repeats ? 1 : columns);
        return BinaryOperand{ins[i].read(args.input<void>(i), at[i], size, buffers[i]), stride,
                             repeats};
      };
      float* place = out.place_for(args.output<void>(), at[2], buffers[2]);
      machine.simd->binary.of(Function)(
          {operand(0), operand(1), place, nest.rows().strides[2], rows, columns, {}});
      out.write(place, rows * columns, args.output<void>(), at[2]);
    });
    return Status();
  };
}

struct Formula {
  std::string_view op;
  double (*apply)(double x, Node node);
};

double exact_gelu(double x, Node node) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  if (node.text("approximate") == "none") return x / 2 * std::erfc(-x / sqrt2);
  return x / 2 * (1 + std::tanh(sqrt2 * inv_sqrtpi * (x + 0.044715 * x * x * x)));
}

constexpr Formula formulas[] = {
    {"Erf", [](double x, Node) { return std::erf(x); }},
    {"Exp", [](double x, Node) { return std::exp(x); }},
    {"Gelu", exact_gelu},
    {"HardSigmoid",
     [](double x, Node node) {
       return std::clamp(node.real("alpha") * x + node.real("beta"), 0.0, 1.0);
     }},
    {"HardSwish", [](double x, Node) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }},
    {"Log", [](double x, Node) { return std::log(x); }},
    {"Sigmoid", [](double x, Node) { return 1 / (1 + std::exp(-x)); }},
    {"Tanh", [](double x, Node) { return std::tanh(x); }},
};

bool maps_bytes(Node node) {
  return ByteTable::takes(node.input(0)) && ByteTable::takes(node.output());
}

Result<Executable> look_up(const Request& request) {
  const Node node = request.head();
  const Formula& formula = *std::ranges::find(formulas, node.op(), &Formula::op);
  const ByteTable table(node.input(0), node.output(),
                        [&](double x) { return formula.apply(x, node); });
  return [=, nest = LoopNest<1>::of(node), machine = request.machine](const RunArgs& args) {
    nest.run(machine, [&](const auto& at, size_t, size_t size) {
      const uint8_t* in = args.input<uint8_t>(0) + at[0];
      std::transform(in, in + size, args.output<uint8_t>() + at[0], std::cref(table));
    });
    return Status();
  };
}

constexpr Operators integer_elementwise_table() {
  Operators operators{
      {.name = "Cast", .specialize = convert, .takes = {types::conversions, converts}}};
  for (const char* name : {"Relu", "Clip", "LeakyRelu", "Sqrt", "Reciprocal", "Abs", "Neg"})
    operators.push_back({.name = name,
                         .unsupported_reason = activation_unsupported_reason,
                         .specialize = convert,
                         .is_elementwise = true,
                         .takes = {types::quantized, is_quantized_unary}});
  for (const Formula& formula : formulas)
    operators.push_back({.name = formula.op,
                         .specialize = look_up,
                         .is_elementwise = true,
                         .takes = {types::quantized_bytes, maps_bytes}});
  const std::pair<const char*, decltype(Operator::specialize)> binaries[] = {
      {"Add", quantized_binary<Binary::add>},      {"Sub", quantized_binary<Binary::subtract>},
      {"Mul", quantized_binary<Binary::multiply>}, {"Div", quantized_binary<Binary::divide>},
      {"Min", quantized_binary<Binary::minimum>},  {"Max", quantized_binary<Binary::maximum>},
      {"PRelu", quantized_binary<Binary::prelu>},
  };
  for (const auto& [name, specialize] : binaries)
    operators.push_back({.name = name,
                         .fusions = quantized_binary_fusions,
                         .specialize = specialize,
                         .is_elementwise = true,
                         .takes = {types::quantized, is_quantized_binary}});
  return operators;
}

}  // namespace

Operators integer_elementwise() { return kept<integer_elementwise_table>(); }

}  // namespace tenon::cpu
