#include "data/targets.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "data/array_column.hpp"

namespace tenon::cli {
namespace {

/// Returns what is wrong with a value, or "" if it is valid.
using ValueCheck = std::function<std::string(Number value)>;

Result<ColumnPointer> check_every_value(ColumnPointer column, const ValueCheck& check) {
  constexpr size_t bytes_at_once = 1U << 16U;
  const auto& [source, size, format, dims] = column->info();
  const size_t step = std::max<size_t>(bytes_at_once / column->sample_bytes(), 1);
  std::vector<uint32_t> samples;
  std::vector<char> items(step * column->sample_bytes());
  for (size_t first = 0; first < size; first += step) {
    samples.resize(std::min(step, size - first));
    std::iota(samples.begin(), samples.end(), first);
    TENON_TRY(column->read(samples, items.data()));
    for (size_t index = 0, each = column->sample_items(); index < samples.size() * each; ++index)
      if (const std::string fault = check(format->load(items.data(), index)); !fault.empty())
        return invalid(source, ": sample ", first + index / each, ' ', fault);
  }
  return column;
}

Result<ColumnPointer> index_column(const std::string& source, Array array, Dims dims,
                                   int64_t classes) {
  const ElementFormat& format = **format_of(TENON_INT64);
  return check_every_value(converted_column(source, std::move(array), format, std::move(dims)),
                           [&](Number label) -> std::string {
                             if (classes == TENON_OPEN_DIM || (label >= 0 && label < classes))
                               return {};
                             return concat("has the label ", number_text(label, format),
                                           ", which is out of range: the model has ", classes,
                                           " classes, from 0 to ", classes - 1,
                                           " ('classes' gives it another number)");
                           });
}

Result<ColumnPointer> one_hot_column(const std::string& source, Array array, Dims dims) {
  const ElementFormat& format = **format_of(TENON_FLOAT32);
  return check_every_value(converted_column(source, std::move(array), format, std::move(dims)),
                           [&](Number share) -> std::string {
                             if (share >= 0 && share <= 1) return {};
                             return concat("has the value ", number_text(share, format),
                                           ", but those of a one-hot row lie from 0 to 1");
                           });
}

}  // namespace

Result<ColumnPointer> target_column(const std::string& source, Array array, Value output,
                                    bool is_classifier, Strings& notes) {
  const Dims sample = array.sample_dims().to_vector();
  const Dims scores = output.rank() > 0 ? output.dims().subspan(1).to_vector() : sample;
  const std::string port = concat("output '", output.name(), "' is ", output.type().to_string());
  if (is_classifier && output.rank() > 0 && without_ones(scores).empty())
    return invalid(port,
                   ", but cross_entropy needs a score for each of at least two classes; use the "
                   "loss mse, or set 'classes'");

  const bool may_be_rows = output.rank() > 0 || array.format().kind == Kind::real;
  if (std::optional<Dims> dims = fit_sample(sample, scores);
      dims && (may_be_rows || !is_classifier)) {
    if (is_classifier) return one_hot_column(source, std::move(array), *dims);
    if (array.format().element == TENON_FLOAT64)
      notes.push_back(source + " is narrowed from float64 to float32");
    return converted_column(source, std::move(array), **format_of(TENON_FLOAT32), *dims);
  }
  if (output.rank() == 0) return index_column(source, std::move(array), sample, TENON_OPEN_DIM);
  // Class indices have the output's shape without its class axis.
  for (size_t axis = scores.size(); is_classifier && axis-- > 0;) {
    Dims rest = scores;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(axis));
    if (std::optional<Dims> dims = fit_sample(sample, rest); dims && scores[axis] != 1)
      return index_column(source, std::move(array), *dims, scores[axis]);
  }
  return invalid(source, ": it is ", array.type_text(), ", but ", port,
                 is_classifier ? ", for which cross_entropy takes class indices or one-hot rows"
                               : ", and mse takes values of that shape");
}

}  // namespace tenon::cli
