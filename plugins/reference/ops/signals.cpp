#include <algorithm>
#include <numbers>

#include "base/fourier.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Accesses a tensor whose last axis is (real) or (real, imaginary). Ranges count complex numbers.
class ComplexAccessor {
 public:
  ComplexAccessor(Value value, int64_t parts)
      : parts_(parts), read_(reader_of<double>(value)), write_(writer_of<double>(value)) {}

  void read(const void* elements, Range range, Complex* numbers) const {
    for (int64_t i = 0; i < range.count; ++i) {
      std::array<double, 2> parts{};
      read_(elements, {range.at(i) * parts_, parts_}, parts.data());
      numbers[i] = {parts[0], parts[1]};
    }
  }

  void write(void* elements, Range range, const Complex* numbers) const {
    for (int64_t i = 0; i < range.count; ++i) {
      const std::array parts{numbers[i].real(), numbers[i].imag()};
      write_(elements, {range.at(i) * parts_, parts_}, parts.data());
    }
  }

 private:
  int64_t parts_;
  Reader<double> read_;
  Writer<double> write_;
};

Result<Executable> dft(const KernelArgs& args) {
  const Node node = args.node();
  const size_t rank = node.input(0).rank() - 1;
  const Lines from(node.input(0).dims().first(rank), node.integer("axis"));
  const Lines to(node.output().dims().first(rank), node.integer("axis"));
  const ComplexAccessor input(node.input(0), node.input(0).dims().back());
  const ComplexAccessor output(node.output(), node.output().dims().back());
  const int64_t length = node.integer("dft_length");
  const bool is_inverse = node.integer("inverse") != 0;
  // A one-sided spectrum supplies only this many bins. The rest follow by conjugate symmetry.
  const int64_t given = is_inverse && node.integer("onesided") != 0 ? length / 2 + 1 : length;
  TENON_TRY_ASSIGN(const auto memory, Scratch<Complex>::add(args, Fourier::memory_size(length)));
  return [=](const RunArgs& run) {
    const Fourier fourier(length, memory.in(run));
    Complex* numbers = fourier.data();
    for (int64_t line = 0; line < to.count(); ++line) {
      std::fill_n(numbers, given, 0.0);
      input.read(run.input<void>(0), from[line].part(0, given), numbers);
      for (int64_t k = given; k < length; ++k) numbers[k] = std::conj(numbers[length - k]);
      is_inverse ? fourier.inverse() : fourier.forward();
      output.write(run.output<void>(), to[line], numbers);
    }
    return Status();
  };
}

Result<Executable> stft(const KernelArgs& args) {
  const Node node = args.node();
  const Value signal = node.input(0);
  const ComplexAccessor input(signal, signal.rank() == 3 ? signal.dims().back() : 1);
  const ComplexAccessor output(node.output(), 2);
  const int64_t samples = signal.dims()[1];
  const int64_t frames = node.output().dims()[1];
  const int64_t all_frames = frames * signal.dims()[0];
  const int64_t bins = node.output().dims()[2];
  const int64_t length = node.integer("frame_length");
  const int64_t step = node.integer("frame_step");
  TENON_TRY_ASSIGN(const auto window, WholeInput<double>::add(args, 2));
  TENON_TRY_ASSIGN(const auto memory, Scratch<Complex>::add(args, Fourier::memory_size(length)));
  return [=](const RunArgs& run) {
    const Fourier fourier(length, memory.in(run));
    Complex* numbers = fourier.data();
    const double* weights = window.in(run);
    for (int64_t frame = 0; frame < all_frames; ++frame) {
      const int64_t start = frame / frames * samples + frame % frames * step;
      input.read(run.input<void>(0), {start, length}, numbers);
      for (int64_t i = 0; weights && i < length; ++i) numbers[i] *= weights[i];
      fourier.forward();
      output.write(run.output<void>(), {frame * bins, bins}, numbers);
    }
    return Status();
  };
}

// The window a - b cos(x) + c cos(2x), over one period.
Executable cosine_window(Node node, double a, double b, double c) {
  const int64_t size = node.output().type().count();
  const auto period = static_cast<double>(node.integer("periodic") != 0 ? size : size - 1);
  return [=, write = writer_of<double>(node.output())](const RunArgs& run) {
    for (int64_t i = 0; i < size; ++i) {
      const double x = 2 * std::numbers::pi * static_cast<double>(i) / period;
      const double weight = period == 0 ? 1 : a - b * std::cos(x) + c * std::cos(2 * x);
      write(run.output<void>(), {i}, &weight);
    }
    return Status();
  };
}

Result<Executable> blackman(const KernelArgs& args) {
  return cosine_window(args.node(), 0.42, 0.5, 0.08);
}
Result<Executable> hamming(const KernelArgs& args) {
  return cosine_window(args.node(), 25.0 / 46, 21.0 / 46, 0);
}
Result<Executable> hann(const KernelArgs& args) { return cosine_window(args.node(), 0.5, 0.5, 0); }

double to_mel(double hertz) { return 2595 * std::log10(1 + hertz / 700); }
double to_hertz(double mel) { return 700 * (std::pow(10, mel / 2595) - 1); }

double triangle_weight(double x, double left, double peak, double right) {
  if (x == peak) return 1;
  if (x <= left || x >= right) return 0;
  return x < peak ? (x - left) / (peak - left) : (right - x) / (right - peak);
}

// The corners of the triangular filters are evenly spaced in mels, and rounded down to FFT bins.
Result<Executable> mel_weights(const KernelArgs& args) {
  const Node node = args.node();
  const int64_t bins = node.output().dims()[0];
  const int64_t bands = node.output().dims()[1];
  const ScalarInput<double> length(node, 1);
  const ScalarInput<double> rate(node, 2);
  const ScalarInput<double> lower(node, 3);
  const ScalarInput<double> upper(node, 4);
  return [=, write = writer_of<double>(node.output())](const RunArgs& run) -> Status {
    if (rate.in(run) <= 0) return invalid("sample_rate is not positive: ", rate.in(run));
    const double first = to_mel(lower.in(run));
    const double step = (to_mel(upper.in(run)) - first) / static_cast<double>(bands + 2);
    if (first < 0 || step < 0 || !std::isfinite(step))
      return invalid(lower.in(run), " to ", upper.in(run), " Hz is no range of frequencies");
    const auto corner = [&](int64_t index) {
      const double hertz = to_hertz(first + step * static_cast<double>(index));
      return std::floor((length.in(run) + 1) * hertz / rate.in(run));
    };
    for (int64_t band = 0; band < bands; ++band) {
      const std::array corners{corner(band), corner(band + 1), corner(band + 2)};
      for (int64_t bin = 0; bin < bins; ++bin) {
        const double weight =
            triangle_weight(static_cast<double>(bin), corners[0], corners[1], corners[2]);
        write(run.output<void>(), {bin * bands + band}, &weight);
      }
    }
    return {};
  };
}

}  // namespace

KernelTable signal_kernels() {
  return {
      {"BlackmanWindow", blackman},     {"DFT", dft},
      {"HammingWindow", hamming},       {"HannWindow", hann},
      {"MelWeightMatrix", mel_weights}, {"STFT", stft},
  };
}

}  // namespace tenon::reference
