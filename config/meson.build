install_data('costs.schema.json', 'plugin.schema.json', 'run.schema.json',
  install_dir: get_option('datadir') / 'tenon' / 'schemas',
)
