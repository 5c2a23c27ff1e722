#include "data/data_set.hpp"

#include <sched.h>

#include <cmath>

#include "data/array_column.hpp"
#include "data/picture_folder.hpp"
#include "data/targets.hpp"

namespace tenon::cli {
namespace {

uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<uint32_t>(CPU_COUNT(&cores))
                                                         : 1;
}

}  // namespace

Result<DataSet> DataSet::open_inputs(ValueList declared, const Settings& settings,
                                     const DataSources& sources, const Strings& known,
                                     Strings& notes) {
  if (!sources.inputs || sources.inputs->empty())
    return fail(TENON_NOT_FOUND,
                "no data is named: a config needs 'train.inputs', or add --input FILE");
  const Settings files{.inputs = sources.inputs, .shapes = settings.shapes};
  TENON_TRY_ASSIGN(const Slots slots, fill_slots(declared, files, MissingInputs::refuse));
  DataSet data;
  for (const Slot& slot : slots) {
    if (!slot.file) continue;
    if (!slot.is_required())
      return unsupported("input '", slot.value.name(),
                         "' keeps its default in training, so it takes no file");
    TENON_TRY(data.add_input(slot, settings, known, notes));
  }
  return data;
}

Status DataSet::add_input(const Slot& slot, const Settings& settings, const Strings& known,
                          Strings& notes) {
  const std::string& source = *slot.file;
  const auto open = [&]() -> Result<ColumnPointer> {
    if (!is_folder(source)) {
      TENON_TRY_ASSIGN(Array array, Array::open(source, slot.value.name()));
      return input_column(source, std::move(array), slot.wanted, settings.image, notes);
    }
    if (folder_labels_) return unsupported("only one input can be a folder of pictures");
    TENON_TRY_ASSIGN(const PictureFolder folder, PictureFolder::scan(source, known, notes));
    classes_ = folder.classes;
    folder_labels_ = folder.label_column();
    return folder.pictures(slot.wanted, settings.image, settings.threads.value_or(usable_cores()));
  };
  TENON_TRY_ASSIGN(ColumnPointer column,
                   open().context(source, ", for input '", slot.value.name(), "'"));
  TENON_TRY(add(std::move(column), batch_.inputs));
  shapes_.push_back({std::string(slot.value.name()), batch_.inputs.back().dims});
  return {};
}

Status DataSet::open_targets(ValueList outputs, const DataSources& sources, bool is_classifier,
                             Strings& notes) {
  const Strings files = sources.targets.value_or(Strings());
  if (folder_labels_) {
    const std::string& folder = folder_labels_->info().source;
    if (!files.empty() || !is_classifier)
      return invalid("the sub-folders of ", folder,
                     " are its classes, so it takes no 'targets', and the loss cross_entropy");
    return add(std::move(folder_labels_), batch_.targets);
  }
  if (files.empty())
    return fail(TENON_NOT_FOUND,
                "no targets are named: the data needs 'targets', or add --target FILE");
  if (files.size() != outputs.size())
    return invalid("the data has ", counted(files.size(), "target"), ", but ", outputs.size(),
                   " are trained");
  for (size_t index = 0; index < files.size(); ++index) {
    const std::string& source = files[index];
    TENON_TRY_ASSIGN(Array array, Array::open(source, outputs[index].name()).context(source));
    TENON_TRY_ASSIGN(ColumnPointer column,
                     target_column(source, std::move(array), outputs[index], is_classifier, notes));
    TENON_TRY(add(std::move(column), batch_.targets));
  }
  return {};
}

Status DataSet::add(ColumnPointer column, std::vector<BatchTensor>& tensors) {
  const Column::Info& info = column->info();
  if (!columns_.empty() && info.size != size())
    return invalid("the sample counts differ: ", columns_.front()->info().source, " has ",
                   counted(size(), "sample"), ", but ", info.source, " has ", info.size);
  Dims dims = info.sample_dims;
  dims.insert(dims.begin(), 1);
  tensors.push_back({info.format->element, std::move(dims)});
  columns_.push_back(std::move(column));
  buffers_.emplace_back();
  return {};
}

Strings DataSet::paths() const {
  Strings paths;
  for (const ColumnPointer& column : columns_)
    paths.push_back(Array::file_of(column->info().source));
  return paths;
}

Result<uint32_t> DataSet::fingerprint() const {
  uint32_t crc = 0;
  for (const ColumnPointer& column : columns_) {
    TENON_TRY_ASSIGN(crc, column->fingerprint(crc));
  }
  return crc;
}

BatchTensor& DataSet::tensor(size_t column) {
  const size_t inputs = batch_.inputs.size();
  return column < inputs ? batch_.inputs[column] : batch_.targets[column - inputs];
}

const Batch& DataSet::types(size_t count) {
  for (size_t column = 0; column < columns_.size(); ++column) {
    BatchTensor& typed = tensor(column);
    typed.dims[0] = static_cast<int64_t>(count);
    typed.data = nullptr;
    typed.size = count * columns_[column]->sample_bytes();
  }
  return batch_;
}

Result<const Batch*> DataSet::read(Samples samples) {
  types(samples.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    BatchTensor& filled = tensor(column);
    std::vector<char>& buffer = buffers_[column];
    if (buffer.size() < filled.size) buffer.resize(filled.size);
    TENON_TRY(columns_[column]->read(samples, buffer.data()));
    filled.data = buffer.data();
  }
  return &batch_;
}

std::optional<std::string> DataSet::find_non_finite(Samples samples) const {
  for (size_t column = 0; column < columns_.size(); ++column) {
    const Column::Info& info = columns_[column]->info();
    const size_t each = columns_[column]->sample_items();
    for (size_t index = 0; index < samples.size() * each; ++index)
      if (const Number value = info.format->load(buffers_[column].data(), index);
          !std::isfinite(value))
        return concat("sample ", samples[index / each], " of ", info.source, " holds ",
                      std::isnan(value) ? "NaN" : "infinity");
  }
  return std::nullopt;
}

}  // namespace tenon::cli
