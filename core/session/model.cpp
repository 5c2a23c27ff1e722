#include "session/model.hpp"

#include "host/import.hpp"
#include "ir/verifier.hpp"
#include "ops/infer.hpp"

namespace tenon::core {

Model::Model(std::shared_ptr<Runtime> runtime, const BuilderTable& builder, std::string path)
    : runtime_(std::move(runtime)),
      path_(std::move(path)),
      files_(builder.files()),
      graph_(builder.finish()),
      state_count_(builder.state_count()),
      signature_(graph_, state_count_) {}

Result<std::shared_ptr<Model>> Model::create(std::shared_ptr<Runtime> runtime,
                                             const BuilderTable& builder, std::string path) {
  auto model = std::make_shared<Model>(std::move(runtime), builder, std::move(path));
  TRY(model->named(verify(model->graph_, infer_node)));
  return model;
}

Result<std::shared_ptr<Model>> Model::load(std::shared_ptr<Runtime> runtime,
                                           const std::string& path, const std::string& signature) {
  BuilderTable builder;
  TRY_ASSIGN(
      ModelSource source,
      with_context(import_file(runtime->registry, path, signature, builder), [&] { return path; }));
  TRY_ASSIGN(auto model, create(std::move(runtime), builder, path));
  model->source_ = std::make_shared<const ModelSource>(std::move(source));
  return model;
}

void Model::page_out() const {
  for (const auto& file : files_) file->page_out();
}

}  // namespace tenon::core
