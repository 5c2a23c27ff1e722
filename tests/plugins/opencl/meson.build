if opencl_dep.found()
  test('opencl',
    executable('test-opencl',
      '../common_test.cpp',
      '../compare.cpp',
      'arithmetic_test.cpp',
      'driver_test.cpp',
      'data_movement_test.cpp',
      'placement_test.cpp',
      'targets.cpp',
      'windows_test.cpp',
      include_directories: include_directories('../..'),
      dependencies: [
        api_test_dep,
        doctest_main_dep,
        opencl_dep.partial_dependency(compile_args: true, includes: true),
      ],
      # The plugin must see the functions that driver_test.cpp stands in for.
      export_dynamic: true,
      override_options: test_options,
    ),
    suite: 'unit',
    timeout: 600,
  )
else
  message('Skipping the tests of opencl: it is not built')
endif
