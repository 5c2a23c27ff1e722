#include "base/tile_program.hpp"

#include <cstring>
#include <tuple>

namespace tenon::cpu {

struct TileProgram::Regions {
  explicit Regions(const TileProgram& program) {
    starts[buffers] = memory;
    starts[scalars] = program.scalars_.data();
    masks[buffers] = SIZE_MAX;
    masks[scalars] = Tile::scalar_copies - 1;
    for (size_t i = 0; i < program.inputs_.size(); ++i)
      masks[first_input + i] = program.inputs_[i].is_scalar ? masks[scalars] : SIZE_MAX;
  }

  const void* at(Place place) const {
    return static_cast<const std::byte*>(starts[place.region]) + place.offset;
  }

  const void* starts[first_input + max_inputs];
  size_t masks[first_input + max_inputs];
  alignas(64) std::byte memory[buffer_bytes];
};

void TileProgram::run_steps(const Regions& regions, size_t size) const {
  for (const auto& [kernel, in, out] : steps_)
    kernel({{regions.at(in[0]), regions.at(in[1]), regions.at(in[2])},
            {regions.masks[in[0].region], regions.masks[in[1].region], regions.masks[in[2].region]},
            const_cast<void*>(regions.at(out)),
            size});
}

void TileProgram::run_on(const void* const* inputs, void* out, size_t size) const {
  Regions regions(*this);
  for (size_t done = 0; done < size; done += capacity_) {
    for (size_t i = 0; i < inputs_.size(); ++i)
      regions.starts[first_input + i] =
          static_cast<const std::byte*>(inputs[i]) + done * inputs_[i].element_size;
    regions.starts[output] = static_cast<std::byte*>(out) + done * output_element_size_;
    run_steps(regions, std::min(capacity_, size - done));
  }
}

void TileProgram::run(const Machine& machine, const void* const* inputs, void* out) const {
  const size_t bytes = tile_rows_ * tile_columns_ * std::max<size_t>(output_element_size_, 2);
  machine.for_ranges(tile_count_, (steps_.size() + 1) * (20 + bytes / 16),
                     [&](size_t begin, size_t end) { run_tiles(inputs, out, begin, end); });
}

void TileProgram::expand(size_t input, const std::byte* from, size_t rows, size_t columns,
                         std::byte* to) const {
  const size_t element_size = inputs_[input].element_size;
  if (inputs_[input].is_scalar) {
    kernels_->repeat(from, 1, element_size, Tile::scalar_copies, to);
  } else if (columns_.strides[input] != 0) {
    // One row serves for all of them. Each copy doubles what is there.
    const size_t total = rows * columns * element_size;
    std::memcpy(to, from, columns * element_size);
    for (size_t done = columns * element_size; done < total; done *= 2)
      std::memcpy(to + done, to, std::min(done, total - done));
  } else if (rows_.strides[input] != 0) {
    kernels_->repeat(from, rows, element_size, columns, to);
  } else {
    kernels_->repeat(from, 1, element_size, rows * columns, to);
  }
}

void TileProgram::run_tiles(const void* const* inputs, void* out, size_t begin, size_t end) const {
  Regions regions(*this);
  // What each input's buffer was expanded from, which is often the same for the next tile.
  Span<const std::byte> expanded[max_inputs];
  const size_t input_count = inputs_.size();
  const size_t rows = rows_.extent;
  const size_t columns = columns_.extent;
  for (size_t tile = begin; tile < end;) {
    const size_t plane = tile / tiles_across_ / tiles_down_;
    const std::byte* starts[max_inputs] = {};
    for (size_t i = 0; i < input_count; ++i)
      starts[i] = static_cast<const std::byte*>(inputs[i]) +
                  offset_of_plane(i, plane) * inputs_[i].element_size;
    size_t column = tile % tiles_across_ * tile_columns_;
    for (size_t row = tile / tiles_across_ % tiles_down_ * tile_rows_; row < rows && tile < end;
         ++tile) {
      const size_t height = std::min(tile_rows_, rows - row);
      const size_t width = std::min(tile_columns_, columns - column);
      for (size_t i = 0; i < input_count; ++i) {
        const std::byte* from =
            starts[i] +
            (row * rows_.strides[i] + column * columns_.strides[i]) * inputs_[i].element_size;
        regions.starts[first_input + i] =
            inputs_[i].buffer ? regions.memory + *inputs_[i].buffer : from;
        if (!inputs_[i].buffer ||
            (expanded[i].data() == from && expanded[i].size() >= height * width))
          continue;
        expand(i, from, height, width, regions.memory + *inputs_[i].buffer);
        expanded[i] = {from, height * width};
      }
      regions.starts[output] = static_cast<std::byte*>(out) +
                               ((plane * rows + row) * columns + column) * output_element_size_;
      run_steps(regions, height * width);
      column += width;
      if (column == columns) std::tie(row, column) = std::pair(row + height, 0);
    }
  }
}

size_t TileProgram::offset_of_plane(size_t input, size_t plane) const {
  size_t offset = 0;
  for (size_t axis = outer_.size(); axis-- > 0; plane /= outer_[axis].extent)
    offset += plane % outer_[axis].extent * outer_[axis].strides[input];
  return offset;
}

}  // namespace tenon::cpu
