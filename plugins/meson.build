# Each folder's meson.build sets `plugin_entry` (the source that exports the plugin), `plugin_sources`
# and `plugin_deps`. It may set `plugin_microkernels`, which are always built for speed, one source
# at a time. The libraries and manifests are built side by side here, as they are installed.
plugin_exports = files('exports.map')
plugin_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,--gc-sections',
]
plugin_install_dir = library_dir / 'tenon'
# Quantised results must have the same bits on every CPU. Kernels ask for each fused multiply-add.
exact_arithmetic_dep = declare_dependency(compile_args: '-ffp-contract=off')

plugin_common_dep = declare_dependency(
  compile_args: ['-ffunction-sections', '-fdata-sections'],
  dependencies: [sdk_dep, build_options_dep],
)

plugin_targets = {}
plugin_modules = []
plugin_dependencies = {}
linked_plugins = []
linked_plugin_deps = []
linked_plugin_entries = []

foreach name : ['reference', 'cpu', 'opencl', 'onnx', 'tflite', 'gguf']
  if only_plugin not in ['', name] or get_option(name).disabled()
    continue
  elif name == 'opencl' and not opencl_dep.found()
    continue
  endif
  plugin_microkernels = []
  subdir(name)
  plugin_deps += plugin_common_dep
  plugin_settings = {
    'include_directories': include_directories(name),
    'implicit_include_directories': false,
    'dependencies': plugin_deps,
    'gnu_symbol_visibility': 'hidden',
  }
  microkernels = []
  if plugin_microkernels != []
    microkernels = static_library('tenon-@0@-ukernels'.format(name), plugin_microkernels,
      # Otherwise a loop's speed depends on where the linker happens to put it.
      cpp_args: ['-falign-functions=64', '-falign-loops=32'],
      override_options: ['unity=off'],
      kwargs: plugin_settings,
    )
  endif
  # The loops of the CPU backends that are not microkernels still need -O3's vectoriser.
  options = name in ['reference', 'cpu'] and not is_small ? [] : code_options
  # Meson 1.0 names one object too many if the sources, with or without the entry point, fill their
  # last unity file exactly.
  foreach size : [16, 17, 18]
    if plugin_sources.length() % size not in [0, size - 1]
      options += 'unity_size=@0@'.format(size)
      break
    endif
  endforeach
  plugin_settings += {'dependencies': plugin_deps + size_dep, 'override_options': options}
  manifest = name / name + '.plugin.json'

  if is_static
    entry = 'tenon_@0@_plugin_entry'.format(name)
    linked_plugins += microkernels
    linked_plugins += [
      static_library('tenon-' + name, plugin_sources, kwargs: plugin_settings),
      static_library('tenon-@0@-entry'.format(name), plugin_entry,
        cpp_args: '-Dtenon_plugin_entry=' + entry,
        kwargs: plugin_settings,
      ),
    ]
    linked_plugin_deps += name == 'opencl' ? opencl_dep : []
    text = fs.read(manifest).replace('@VERSION@', meson.project_version())
    linked_plugin_entries += 'PLUGIN(@0@, R"json(@1@)json")'.format(entry, text)
    continue
  endif

  module = shared_module('tenon-' + name, plugin_sources, plugin_entry,
    kwargs: plugin_settings,
    link_with: microkernels,
    link_args: plugin_link_args,
    link_depends: plugin_exports,
    install: true,
    install_dir: plugin_install_dir,
    install_tag: 'runtime',
  )
  plugin_targets += {name: module}
  plugin_modules += module
  plugin_dependencies += {name: plugin_deps + declare_dependency(link_with: microkernels)}
  configure_file(
    input: manifest,
    output: name + '.plugin.json',
    configuration: {'VERSION': meson.project_version()},
    install_dir: plugin_install_dir,
    install_tag: 'runtime',
  )
endforeach
