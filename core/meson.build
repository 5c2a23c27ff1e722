# Each folder includes only those listed before it.
core_sources = []
foreach folder : [
  'base', 'ir', 'ops', 'passes', 'registry', 'memory', 'shapes', 'costs', 'placement', 'schedule',
  'compile', 'plan', 'execute', 'host', 'diagnostics', 'session', 'api',
]
  subdir(folder)
endforeach

# tl::expected and fmt are used as headers only, so the library needs nothing but the C++ runtime.
cpp.has_header('tl/expected.hpp', required: true)
cpp.has_header('fmt/core.h', required: true)
core_deps = [sdk_dep, threads_dep, json_dep]

core_args = ['-DTENON_VERSION_STRING="@0@"'.format(meson.project_version())]
core_includes = include_directories('.')
core_exports = files('exports.map')
core_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

# Kernels take the time of a run; this code is better small. Only libtenon pays for optimising at
# link time: whatever else links these objects uses their ordinary code.
ordinary_link_args = []
if shrinking_args != []
  core_args += ['-flto', '-ffat-lto-objects', '-fno-rtti', '-Oz']
  ordinary_link_args = ['-fno-lto']
endif

core_settings = {
  'cpp_args': core_args,
  'gnu_symbol_visibility': 'hidden',
  'include_directories': core_includes,
  'override_options': for_size,
  'pic': true,
}
core_objects = [
  static_library('tenon-core', core_sources,
    dependencies: core_deps,
    kwargs: core_settings,
  ),
  static_library('tenon-discovery', dependencies: [core_deps, discovery_dep], kwargs: core_settings),
]

if is_static
  libtenon = static_library('tenon', link_whole: core_objects + linked_plugins, install: true)
  tenon_dep = declare_dependency(
    link_with: libtenon,
    dependencies: [sdk_dep, threads_dep, linked_plugin_deps],
  )
else
  libtenon = shared_library('tenon',
    link_whole: core_objects,
    dependencies: core_deps,
    link_args: core_link_args + shrinking_args,
    link_depends: core_exports,
    soversion: 1,
    install: true,
    install_dir: library_dir,
    install_tag: 'runtime',
  )
  tenon_dep = declare_dependency(link_with: libtenon, dependencies: sdk_dep)
  # The library looks for plugins in `tenon` beside itself. This makes that hold before installing.
  run_command('ln', '-sfn', '../plugins', meson.current_build_dir() / 'tenon', check: true)
endif

core_internals_dep = declare_dependency(
  include_directories: core_includes,
  link_args: ordinary_link_args,
  link_with: core_objects,
  dependencies: core_deps,
)

train_dep = dependency('', required: false)
if get_option('train').allowed() and not is_static
  subdir('train')
endif
