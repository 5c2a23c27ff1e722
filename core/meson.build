# Each folder includes only those listed before it.
core_sources = []
foreach folder : [
  'base', 'ir', 'ops', 'passes', 'registry', 'memory', 'schedule', 'execute', 'host', 'session', 'api',
]
  subdir(folder)
endforeach

# tl::expected and fmt are used as headers only, so the library needs nothing but the C++ runtime.
cpp.has_header('tl/expected.hpp', required: true)
cpp.has_header('fmt/core.h', required: true)
core_deps = [sdk_dep, threads_dep, json_dep, dependency('boost', include_type: 'system'), dependency('dl')]

core_args = '-DTENON_VERSION_STRING="@0@"'.format(meson.project_version())
core_includes = include_directories('.')
core_exports = files('exports.map')
core_link_args = '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'
# Kernels take the time of a run; this code is better small and quick to build.
core_options = get_option('optimization') == '3' ? ['optimization=s'] : []

core_objects = static_library('tenon-core', core_sources,
  cpp_args: core_args,
  dependencies: core_deps,
  gnu_symbol_visibility: 'hidden',
  override_options: core_options,
  pic: true,
)

libtenon = shared_library('tenon',
  link_whole: core_objects,
  dependencies: core_deps,
  link_args: core_link_args,
  link_depends: core_exports,
  soversion: 1,
  install: true,
)

# The library looks for plugins in `tenon` beside itself. This makes that hold before installing.
run_command('ln', '-sfn', '../plugins', meson.current_build_dir() / 'tenon', check: true)

tenon_dep = declare_dependency(link_with: libtenon, dependencies: sdk_dep)
core_internals_dep = declare_dependency(
  include_directories: core_includes,
  link_with: core_objects,
  dependencies: core_deps,
)

train_dep = dependency('', required: false)
if get_option('train').allowed()
  subdir('train')
endif
