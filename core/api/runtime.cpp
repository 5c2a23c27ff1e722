#include "api/handles.hpp"
#include "host/foreign.hpp"
#include "session/reports.hpp"

using namespace tenon::core;

namespace {

Result<std::shared_ptr<Runtime>> create_runtime(const tenon_runtime_options& options) {
  if (options.threads > ThreadPool::max_threads)
    return invalid("{} threads are asked for, but the most is {}", options.threads,
                   ThreadPool::max_threads);
  const size_t threads =
      options.threads != 0 ? options.threads : std::min(available_cores(), ThreadPool::max_threads);
  TRY_ASSIGN(const auto given_paths,
             read_array(options.plugin_paths, options.plugin_path_count, "plugin_paths"));
  std::vector<std::string> paths;
  for (const char* path : given_paths) paths.push_back(text_or(path));
  auto runtime = std::make_shared<Runtime>(threads, Log{options.log, options.log_self}, paths);

  TRY_ASSIGN(const auto settings,
             read_array(options.plugin_options, options.plugin_option_count, "plugin_options"));
  for (const tenon_plugin_option* given : settings) {
    const tenon_plugin_option option = read_struct(given);
    TRY(runtime->registry.set_option(text_or(option.plugin), text_or(option.name),
                                     text_or(option.value)));
  }
  return runtime;
}

}  // namespace

const char* tenon_version() { return TENON_VERSION_STRING; }

const void* tenon_get_extension(const char* /*id*/) { return nullptr; }

tenon_status tenon_runtime_create(const tenon_runtime_options* options, tenon_runtime** out,
                                  const tenon_sink* errors) {
  return entry(out, errors, [&] { return hand_over(create_runtime(read_struct(options)), out); });
}

void tenon_runtime_release(tenon_runtime* runtime) { delete runtime; }

tenon_status tenon_runtime_describe_plugins(tenon_runtime* runtime, const tenon_sink* report,
                                            const tenon_sink* errors) {
  return entry(runtime && report, errors,
               [&] { return write_report(report, describe_plugins(runtime->object->registry)); });
}
