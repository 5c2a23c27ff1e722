install_data('plugin.schema.json', 'run.schema.json',
  install_dir: get_option('datadir') / 'tenon' / 'schemas',
)
