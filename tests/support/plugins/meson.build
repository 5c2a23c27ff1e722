test_plugin_folder = meson.current_build_dir()
test_plugins = []
foreach name, source : {'opaque': 'opaque.cpp', 'doubler': 'doubler.c'}
  test_plugins += shared_module(name, source,
    dependencies: sdk_dep,
    gnu_symbol_visibility: 'hidden',
    link_args: plugin_link_args,
    override_options: test_options,
  )
  configure_file(input: name + '.plugin.json', output: '@PLAINNAME@', copy: true)
endforeach
