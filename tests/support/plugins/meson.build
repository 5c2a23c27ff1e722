test_plugin_folder = meson.current_build_dir()

# Name: sources, and what they use. The NPU computes with sessions of its own, so it links libtenon.
test_plugin_sources = {
  'opaque': [files('opaque.cpp'), sdk_dep],
  'announcer': [files('announcer.cpp'), sdk_dep],
  'doubler': [files('doubler.c'), sdk_dep],
  'faulty': [files('faulty.cpp'), [sdk_dep, threads_dep]],
  'npu': [
    files('npu/device.cpp', 'npu/plugin.cpp', 'npu/queue.cpp', 'npu/region.cpp'),
    [tenon_dep, threads_dep],
  ],
}
test_plugins = []
foreach name, plugin : test_plugin_sources
  test_plugins += shared_module(name, plugin[0],
    dependencies: plugin[1],
    gnu_symbol_visibility: 'hidden',
    link_args: plugin_link_args,
    override_options: test_options,
  )
  configure_file(input: name + '.plugin.json', output: '@PLAINNAME@', copy: true)
endforeach
# Built here too, so that the compiler's warnings and the linter see them.
foreach name, source : {'c': 'c/backend.c', 'cpp': 'cpp/backend.cpp'}
  shared_module('template-' + name, meson.project_source_root() / 'sdk/templates' / source,
    dependencies: sdk_dep,
    override_options: test_options,
  )
endforeach
# The announcer again, under a second name.
configure_file(input: 'echo.plugin.json', output: '@PLAINNAME@', copy: true)
