configure_file(
  input: 'build_options.hpp.in',
  output: 'build_options.hpp',
  configuration: {
    'HEFT': get_option('heft').allowed().to_string(),
    'OPERATORS': ','.join(get_option('operators')),
    'TENON_STATIC_DISPATCH': not get_option('simd_dispatch'),
  },
)
build_options_dep = declare_dependency(compile_args: '-isystem' + meson.current_build_dir())

if only_plugin == ''
  install_data('costs.schema.json', 'plugin.schema.json', 'run.schema.json',
    install_dir: get_option('datadir') / 'tenon' / 'schemas',
  )
endif
