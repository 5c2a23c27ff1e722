# Each folder's meson.build sets `plugin_sources` and `plugin_deps`. The libraries and manifests
# are built side by side in this folder, as they are installed.
plugin_exports = files('exports.map')
plugin_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']
plugin_install_dir = get_option('libdir') / 'tenon'
# Quantised results must have the same bits on every CPU. Kernels ask for each fused multiply-add.
exact_arithmetic_dep = declare_dependency(compile_args: '-ffp-contract=off')
plugin_targets = {}
plugin_dependencies = {}

foreach name : ['reference', 'cpu', 'opencl', 'onnx', 'tflite']
  if get_option(name).disabled() or (name == 'opencl' and not opencl_dep.found())
    continue
  endif
  subdir(name)
  module = shared_module('tenon-' + name, plugin_sources,
    include_directories: include_directories(name),
    implicit_include_directories: false,
    dependencies: [sdk_dep, plugin_deps],
    gnu_symbol_visibility: 'hidden',
    link_args: plugin_link_args,
    link_depends: plugin_exports,
    install: true,
    install_dir: plugin_install_dir,
  )
  plugin_targets += {name: module}
  plugin_dependencies += {name: [sdk_dep, plugin_deps]}
  configure_file(
    input: name / name + '.plugin.json',
    output: name + '.plugin.json',
    configuration: {'VERSION': meson.project_version()},
    install_dir: plugin_install_dir,
  )
endforeach
