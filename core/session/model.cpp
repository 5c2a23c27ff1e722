#include "session/model.hpp"

#include "host/import.hpp"
#include "ir/verifier.hpp"
#include "ops/infer_node.hpp"

namespace tenon::core {
namespace {

Result<> check_all_unchanged(const MappedFiles& files, int64_t max_age_ns = 0) {
  for (const auto& file : files) TRY(file->check_unchanged(max_age_ns));
  return {};
}

}  // namespace

Model::Model(std::shared_ptr<Runtime> runtime, const BuilderTable& builder, Graph graph,
             std::string path)
    : runtime_(std::move(runtime)),
      path_(std::move(path)),
      files_(builder.files()),
      metadata_(builder.metadata()),
      graph_(std::move(graph)),
      state_count_(builder.state_count()),
      signature_(graph_, state_count_) {}

Result<> Model::check() const {
  // The builder has just inferred each node, so this checks only how they are connected.
  TRY(verify(graph_, [](const Graph&, Node&, std::span<Value>) { return Result<>(); }));
  for (const Value& value : graph_.values)
    if (!value.data) TRY(check_size(value.name, value.type, runtime_->limits));
  return {};
}

Result<std::shared_ptr<Model>> Model::create(std::shared_ptr<Runtime> runtime,
                                             const BuilderTable& builder) {
  TRY(builder.check_within(runtime->limits));
  TRY_ASSIGN(Graph graph, runtime->operators.define_in(builder.finish()));
  auto model = std::make_shared<Model>(std::move(runtime), builder, std::move(graph), "");
  TRY(model->check());
  return model;
}

Result<std::shared_ptr<Model>> Model::load(std::shared_ptr<Runtime> runtime,
                                           const std::shared_ptr<const MappedFile>& file,
                                           const std::string& path, const std::string& signature) {
  ModelSource source{
      .path = path, .signature = signature, .max_tensor_bytes = runtime->limits.tensor_bytes};
  return import_from(std::move(runtime), file, std::move(source));
}

Result<std::shared_ptr<Model>> Model::with_inputs(std::vector<Value> resized) const {
  TRY(check_files());
  ModelSource source = *source_;
  source.files.clear();
  source.resized_inputs = std::move(resized);
  return import_from(runtime_, source_->files.at(source_->absolute_path), std::move(source));
}

Result<std::shared_ptr<Model>> Model::import_from(std::shared_ptr<Runtime> runtime,
                                                  const std::shared_ptr<const MappedFile>& file,
                                                  ModelSource source) {
  std::set<std::string> used_schemas;
  const OperatorRecorder recorder(&used_schemas);
  BuilderTable builder(runtime->limits, runtime->operators);
  auto imported = import_file(runtime->registry, std::move(source), file, builder);
  TRY(check_all_unchanged(builder.files()));
  TRY_ASSIGN(source, std::move(imported));
  // Check again, since an importer may have treated a limit error as one unsupported node.
  TRY(builder.check_within(runtime->limits));
  auto model = std::make_shared<Model>(std::move(runtime), builder, builder.finish(), source.path);
  TRY(model->check());
  model->used_schemas_ = used_schemas;
  model->source_ = std::make_shared<const ModelSource>(std::move(source));
  return model;
}

std::vector<std::string> Model::external_files() const {
  std::vector<std::string> names;
  if (!source_) return names;
  const std::string& own = source_->absolute_path;
  for (const auto& [path, file] : source_->files)
    if (path != own) names.push_back(path.substr(own.rfind('/') + 1));
  return names;
}

Result<> Model::check_files(int64_t max_age_ns) const {
  return check_all_unchanged(files_, max_age_ns);
}

void Model::page_out() const {
  for (const auto& file : files_) file->page_out();
}

}  // namespace tenon::core
