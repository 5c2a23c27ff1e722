if not is_variable('libtenon_train') or get_option('b_sanitize') != 'none'
  message('Skipping the trainer\'s tests: they need libtenon-train, and they replace malloc')
  subdir_done()
endif

test('train',
  executable('test-train',
    '../support/allocations.cpp',
    'batches_test.cpp',
    'memory_test.cpp',
    'parameters_test.cpp',
    'steps_test.cpp',
    'support.cpp',
    cpp_args: test_args,
    dependencies: [api_test_dep, train_dep, json_dep, doctest_main_dep],
    include_directories: '..',
    override_options: test_options,
  ),
  suite: 'unit',
  timeout: 300,
)
