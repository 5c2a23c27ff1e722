#pragma once

#include <set>

#include "host/builder_table.hpp"
#include "session/runtime.hpp"
#include "session/signature.hpp"

namespace tenon::core {

struct ModelSource;

/// An immutable graph, and the weight cache that its sessions share. Thread-safe.
class Model {
 public:
  /// `path` is empty for a file in memory.
  [[nodiscard]] static Result<std::shared_ptr<Model>> load(
      std::shared_ptr<Runtime> runtime, const std::shared_ptr<const MappedFile>& file,
      const std::string& path, const std::string& signature);
  [[nodiscard]] static Result<std::shared_ptr<Model>> create(std::shared_ptr<Runtime> runtime,
                                                             const BuilderTable& builder);
  /// Imports the model's file again, with other types for these inputs if its format allows that.
  [[nodiscard]] Result<std::shared_ptr<Model>> with_inputs(std::vector<Value> resized) const;
  Model(std::shared_ptr<Runtime> runtime, const BuilderTable& builder, Graph graph,
        std::string path);

  Runtime& runtime() const { return *runtime_; }
  /// Its last inputs are the states, with their initial values as defaults. Its last outputs are
  /// their next values.
  const Graph& graph() const { return graph_; }
  size_t state_count() const { return state_count_; }
  const Signature& signature() const { return signature_; }
  const Metadata& metadata() const { return metadata_; }
  /// Null unless the model was loaded from a file.
  const ModelSource* source() const { return source_.get(); }
  /// The model's external data files, relative to its folder.
  std::vector<std::string> external_files() const;
  /// The operators whose schemas the import used.
  const std::set<std::string>& used_schemas() const { return used_schemas_; }
  SharedBytesCache& cache() { return cache_; }

  /// Fails if one of the model's files has changed since it was loaded.
  [[nodiscard]] Result<> check_files(int64_t max_age_ns = 0) const;
  /// Calls `work`, which reads the weights, between two such checks. A changed file may be the
  /// cause of work's own error, so it replaces that.
  template <class Work>
  [[nodiscard]] auto reading_files(const Work& work) const -> decltype(work()) {
    // The second check catches every change, so runs in quick succession can skip the first.
    constexpr int64_t recent_ns = 200'000;
    TRY(check_files(recent_ns));
    auto result = work();
    TRY(check_files());
    return result;
  }

  /// Drops the mapped files' pages from resident memory. Call it after the weights are packed.
  void page_out() const;

  /// Prefixes an error with the model's path, if it has one.
  template <class T>
  [[nodiscard]] Result<T> named(Result<T> result) const {
    if (path_.empty()) return result;
    return with_context(std::move(result), [this] { return path_; });
  }

 private:
  static Result<std::shared_ptr<Model>> import_from(std::shared_ptr<Runtime> runtime,
                                                    const std::shared_ptr<const MappedFile>& file,
                                                    ModelSource source);
  Result<> check() const;

  std::shared_ptr<Runtime> runtime_;
  std::string path_;
  std::shared_ptr<const ModelSource> source_;
  std::set<std::string> used_schemas_;
  MappedFiles files_;
  Metadata metadata_;
  Graph graph_;
  size_t state_count_;
  Signature signature_;
  SharedBytesCache cache_;
};

}  // namespace tenon::core
