# Programs that print the tables in the code, for tests/end_to_end/project/test_operators_page.py.
executable('list-schemas', 'list_schemas.cpp',
  dependencies: core_internals_dep,
  override_options: test_options,
)
foreach name : ['reference', 'cpu', 'opencl']
  if name not in plugin_targets
    continue
  endif
  executable('list-' + name, 'list_' + name + '.cpp',
    include_directories: include_directories('../../plugins' / name),
    objects: plugin_targets[name].extract_all_objects(recursive: false),
    dependencies: plugin_dependencies[name],
    override_options: test_options,
  )
endforeach
