#include "registry/plugin.hpp"

#include "base/abi.hpp"

namespace tenon::core {

Result<Plugin> Plugin::start(PluginEntry entry, const Manifest& manifest,
                             const PluginOptions& options, const tenon_host* host) {
  const tenon_plugin* given = nullptr;
  TRY(call(entry, host, &given));
  const tenon_plugin descriptor = read_struct(given);
  if (descriptor.abi_version < host->abi_min || descriptor.abi_version > host->abi_max)
    return fail(TENON_UNSUPPORTED,
                "its library was built for ABI version {}, but this tenon has {}",
                abi_to_string(descriptor.abi_version), abi_to_string(TENON_ABI_VERSION));

  Plugin plugin{manifest.name,
                manifest.version,
                host,
                read_struct(descriptor.backend),
                read_struct(descriptor.importer),
                descriptor.get_extension,
                manifest.prefers_float32,
                manifest.fuses_weight_casts};
  const bool is_complete = manifest.kind == PluginKind::importer
                               ? plugin.importer.import_model != nullptr
                               : plugin.backend.create_allocator &&
                                     plugin.backend.create_tensor_builder &&
                                     plugin.backend.create_kernel_generator;
  if (!is_complete)
    return fail(TENON_FAILED, "its library exports no complete {}", to_string(manifest.kind));
  if (!descriptor.create) return plugin;

  std::vector<tenon_option> settings;
  std::vector<const tenon_option*> pointers;
  settings.reserve(options.size());
  for (const auto& [name, value] : options)
    pointers.push_back(&settings.emplace_back(
        tenon_option{TENON_SIZED(tenon_option), .name = name.c_str(), .value = value.c_str()}));
  const tenon_instance_args args{TENON_SIZED(tenon_instance_args),
                                 .option_count = count_of(pointers), .options = pointers.data(),
                                 .host = host};
  void* instance = nullptr;
  TRY(call(descriptor.create, &args, &instance));
  plugin.instance = Owned(instance, descriptor.destroy);
  return plugin;
}

}  // namespace tenon::core
