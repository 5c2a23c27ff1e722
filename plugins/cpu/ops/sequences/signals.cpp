// DFT and STFT. Several signals are transformed together, one in each lane of a vector.
#include <bit>
#include <memory>

#include "fusion/operators.hpp"
#include "ops/sequences/fft.hpp"

namespace tenon::cpu {
namespace {

// Where the signals of a tensor are. They come in groups of equally spaced ones. Units are floats.
struct SignalLayout {
  size_t parts;  ///< 1 for real numbers, and 2 for complex ones.
  size_t samples;
  size_t sample_stride;
  size_t signal_stride;
  size_t group_stride;
};

struct Transform {
  size_t length;
  size_t groups;
  size_t signals;  ///< In each group.
  SignalLayout in;
  SignalLayout out;
  bool is_inverse = false;
  bool is_mirrored = false;  ///< The input is a one-sided spectrum.
  bool has_window = false;
};

class Transformer {
 public:
  static Result<Executable> create(const Request& request, const Transform& job) {
    if (constexpr size_t longest = size_t{1} << 24U; job.length > longest)
      return unsupported("its length of ", job.length, " is above ", longest);
    const auto made = std::make_shared<Transformer>(request.machine, job);
    const size_t workers = made->batches() > 1 ? request.machine.host.worker_count() : 1;
    TENON_TRY_ASSIGN(const size_t scratch,
                     request.args.add_scratch(workers * 4 * made->array_size_ * sizeof(float)));
    return [made, scratch](const RunArgs& args) {
      made->run(args, args.scratch<float>(scratch));
      return Status();
    };
  }

  // A real signal of even length is transformed as a complex one of half the length.
  Transformer(const Machine& machine, const Transform& job)
      : machine_(machine),
        kernels_(machine.simd->sequences),
        job_(job),
        is_packed_(job.in.parts == 1 && !job.is_inverse && job.length % 2 == 0),
        fft_(machine, is_packed_ ? job.length / 2 : job.length),
        batch_(std::min(kernels_->lanes, std::bit_ceil(job.signals))) {
    constexpr size_t most_cached_floats = 32 * size_t{1024};
    const size_t rows = std::max(fft_.rows(), job.out.samples);
    while (batch_ > 1 && batch_ * rows > most_cached_floats) batch_ /= 2;
    // The odd number of cache lines keeps the four arrays out of each other's cache sets.
    array_size_ = round_up(rows * batch_ + kernels_->lanes, 32) + 16;
    for (size_t k = 0; is_packed_ && k < job.out.samples; ++k) {
      const std::complex<double> root = unit_root(k, job.length);
      direct_.emplace_back((1 + root.imag()) / 2, -root.real() / 2);
      mirrored_.emplace_back((1 - root.imag()) / 2, root.real() / 2);
    }
  }

 private:
  size_t batches() const { return job_.groups * divide_up(job_.signals, batch_); }

  void run(const RunArgs& args, float* memory) const {
    const size_t per_group = divide_up(job_.signals, batch_);
    const float* window = job_.has_window ? args.input<float>(2) : nullptr;
    machine_.for_ranges(batches(), 32 * fft_.rows(), [&](size_t begin, size_t end, size_t worker) {
      for (size_t i = begin; i < end; ++i) {
        const size_t first = i % per_group * batch_;
        const auto start = [&](const SignalLayout& layout) {
          return i / per_group * layout.group_stride + first * layout.signal_stride;
        };
        run_batch(args.input<float>(0) + start(job_.in), window,
                  args.output<float>() + start(job_.out), std::min(batch_, job_.signals - first),
                  memory + worker * 4 * array_size_);
      }
    });
  }

  // `staged` gets a row for each part of each sample, and zeros in the lanes without a signal.
  void load(const float* in, size_t count, size_t samples, float* staged) const {
    const SignalLayout& layout = job_.in;
    const size_t given = std::min(layout.samples, samples);
    std::fill(staged + (count < batch_ ? 0 : given * layout.parts * batch_),
              staged + samples * layout.parts * batch_, 0.F);
    if (layout.sample_stride == layout.parts && count > 1) {
      machine_.simd->transpose(
          {in, layout.signal_stride, staged, batch_, given * layout.parts, count});
      return;
    }
    for (size_t part = 0; part < layout.parts; ++part)
      for (size_t k = 0; k < given; ++k)
        for (size_t i = 0; i < count; ++i)
          staged[(k * layout.parts + part) * batch_ + i] =
              in[k * layout.sample_stride + i * layout.signal_stride + part];
  }

  void store(const float* staged, size_t count, float* out) const {
    const SignalLayout& layout = job_.out;
    if (layout.sample_stride == layout.parts && count > 1) {
      machine_.simd->transpose(
          {staged, batch_, out, layout.signal_stride, count, layout.samples * layout.parts});
      return;
    }
    for (size_t part = 0; part < layout.parts; ++part)
      for (size_t k = 0; k < layout.samples; ++k)
        for (size_t i = 0; i < count; ++i)
          out[k * layout.sample_stride + i * layout.signal_stride + part] =
              staged[(k * layout.parts + part) * batch_ + i];
  }

  // Separates the real and imaginary parts, applies the window, and completes a one-sided spectrum.
  void split(const float* staged, size_t samples, const float* window, SplitComplex data) const {
    const size_t parts = is_packed_ ? 2 : job_.in.parts;
    const size_t rows = is_packed_ ? samples / 2 : samples;
    for (size_t part = 0; part < 2; ++part) {
      float* to = part == 0 ? data.real : data.imaginary;
      if (part == parts) {
        std::fill_n(to, fft_.length() * batch_, 0.F);
        return;
      }
      kernels_->scale_rows({staged + part * batch_, static_cast<ptrdiff_t>(parts), to, 1, rows,
                            batch_, 1, window && is_packed_ ? window + part : window,
                            is_packed_ ? 2U : 1U});
      if (const size_t missing = fft_.length() - rows; missing > 0)
        kernels_->scale_rows({to + missing * batch_, -1, to + rows * batch_, 1, missing, batch_,
                              part == 0 ? 1.F : -1.F});
    }
  }

  // The memory is two pairs of arrays. Whichever pair is free also holds the staged rows.
  void run_batch(const float* in, const float* window, float* out, size_t count,
                 float* memory) const {
    SplitComplex data{memory, memory + array_size_};
    SplitComplex spare{memory + 2 * array_size_, memory + 3 * array_size_};
    const size_t samples = job_.is_mirrored ? job_.length / 2 + 1 : job_.length;
    load(in, count, samples, spare.real);
    split(spare.real, samples, window, data);
    if (job_.is_inverse) data = data.swapped();
    fft_.run(batch_, data, spare);
    if (job_.is_inverse) data = data.swapped();
    if (is_packed_) {
      kernels_->rotate_rows(
          {job_.out.samples, batch_, fft_.length(), direct_.data(), mirrored_.data()}, data, spare);
      std::swap(data, spare);
    }
    float* staged = std::min(spare.real, spare.imaginary);
    const float factor = job_.is_inverse ? 1 / static_cast<float>(job_.length) : 1;
    for (size_t part = 0; part < job_.out.parts; ++part)
      kernels_->scale_rows({part == 0 ? data.real : data.imaginary, 1, staged + part * batch_,
                            job_.out.parts, job_.out.samples, batch_, factor});
    store(staged, count, out);
  }

  Machine machine_;
  const SequenceKernels* kernels_;
  Transform job_;
  bool is_packed_;
  Fft fft_;
  size_t batch_;
  size_t array_size_;
  /// The factors that untangle the spectra of a packed signal's even and odd samples.
  std::vector<std::complex<float>> direct_;
  std::vector<std::complex<float>> mirrored_;
};

Result<Executable> transform_axis(const Request& request) {
  const Node node = request.head();
  const size_t axis = node.integer("axis");
  const DimsView dims = node.output().dims();
  const size_t outer = element_count(dims.first(axis));
  const size_t inner = element_count(dims.subspan(axis + 1)) / dims.back();
  const auto layout_of = [&](Value value) -> SignalLayout {
    const size_t parts = value.dims().back();
    const size_t samples = value.dims()[axis];
    if (inner == 1) return {parts, samples, parts, samples * parts, 0};
    return {parts, samples, inner * parts, parts, samples * inner * parts};
  };
  const bool is_inverse = node.integer("inverse") != 0;
  return Transformer::create(request, {.length = static_cast<size_t>(node.integer("dft_length")),
                                       .groups = inner == 1 ? 1 : outer,
                                       .signals = inner == 1 ? outer : inner,
                                       .in = layout_of(node.input(0)),
                                       .out = layout_of(node.output()),
                                       .is_inverse = is_inverse,
                                       .is_mirrored = is_inverse && node.integer("onesided") != 0});
}

Result<Executable> transform_frames(const Request& request) {
  const Node node = request.head();
  const DimsView signal = node.input(0).dims();
  const size_t parts = signal.size() == 3 ? signal.back() : 1;
  const size_t length = node.integer("frame_length");
  const size_t frames = node.output().dims()[1];
  const size_t bins = node.output().dims()[2];
  return Transformer::create(
      request, {.length = length,
                .groups = static_cast<size_t>(signal[0]),
                .signals = frames,
                .in = {parts, length, parts, node.integer("frame_step") * parts, signal[1] * parts},
                .out = {2, bins, 2, 2 * bins, 2 * bins * frames},
                .has_window = static_cast<bool>(node.input(2))});
}

constexpr Operators signals_table() {
  return {{.name = "DFT", .specialize = transform_axis},
          {.name = "STFT", .specialize = transform_frames}};
}

}  // namespace

Operators signals() { return kept<signals_table>(); }

}  // namespace tenon::cpu
