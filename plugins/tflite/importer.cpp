// Makes one subgraph of a TFLite or circle model the graph, with its inputs and outputs.
#include <tenon/cpp/importer.hpp>

#include <set>

#include "subgraphs.hpp"

namespace tenon::tflite {
namespace {

// A signature's names, by tensor. It may give one tensor several.
using Names = std::multimap<int64_t, std::string>;

struct EntryPoint {
  uint32_t graph = 0;
  Names inputs{}, outputs{};
};

Names names_of(const std::vector<const format::NamedIndex*>& entries) {
  Names names;
  for (const format::NamedIndex* entry : entries)
    names.emplace(entry->index(), flatbuffers::GetString(entry->name()));
  return names;
}

Result<EntryPoint> find_entry_point(const ModelFile& file, std::string_view wanted) {
  if (wanted.empty()) return EntryPoint();
  std::vector<std::string> keys;
  for (const format::Signature* signature : file.signatures())
    if (keys.emplace_back(flatbuffers::GetString(signature->key())) == wanted)
      return EntryPoint{signature->graph(), names_of(items_of(signature->inputs())),
                        names_of(items_of(signature->outputs()))};
  return invalid("the model has no signature '", wanted, "'; it has ",
                 keys.empty() ? "none" : concat(keys));
}

std::string take_name(Names& names, const Tensors& tensors, int32_t index) {
  const auto found = names.lower_bound(index);
  if (found == names.end() || found->first != index) return tensors.name(index);
  return std::move(names.extract(found).mapped());
}

Status import_model(const Import& import) {
  TENON_TRY_ASSIGN(const ModelFile file, ModelFile::open(import.bytes()));
  TENON_TRY_ASSIGN(EntryPoint entry, find_entry_point(file, import.signature()));
  Subgraphs subgraphs(file);
  TENON_TRY_ASSIGN(const format::SubGraph* graph, subgraphs.find(entry.graph));
  const Builder builder = import.builder();
  Variables variables(builder);
  const Tensors tensors(file, entry.graph, builder, variables);

  Values inputs;
  std::set<std::string> input_names;
  for (const int32_t index : items_of(graph->inputs())) {
    std::string name = take_name(entry.inputs, tensors, index);
    if (!input_names.insert(name).second) name = concat(name, '_', index);
    TENON_TRY_ASSIGN(const TensorType type, tensors.type(index));
    TENON_TRY_ASSIGN(inputs.emplace_back(), builder.add_input(name, type));
  }
  TENON_TRY_ASSIGN(const Values outputs, subgraphs.call(entry.graph, inputs, builder, variables));
  for (uint32_t i = 0; i < outputs.size(); ++i)
    TENON_TRY(builder.add_output(take_name(entry.outputs, tensors, graph->outputs()->Get(i)),
                                 outputs[i]));
  return variables.finish();
}

}  // namespace
}  // namespace tenon::tflite

TENON_EXPORT_IMPORTER(tenon::tflite::import_model)
