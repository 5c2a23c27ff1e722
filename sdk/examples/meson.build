# Users build the examples alone. They stand here too for the compiler's warnings and the linter.
example_settings = {'override_options': ['optimization=0', 'cpp_std=c++17', 'unity=off']}

# In a static build it has only the code that it uses. The second holds the C and C++ runtimes too.
executable('classify', 'embedding/classify.c',
  dependencies: tenon_dep,
  link_args: is_static ? size_link_args : [],
)
if is_static
  executable('classify-standalone', 'embedding/classify.c',
    dependencies: tenon_dep,
    link_args: size_link_args + ['-static'],
  )
endif
if not get_option('tests').enabled()
  subdir_done()
endif
executable('classify-cpp', 'embedding/classify.cpp', dependencies: tenon_dep, kwargs: example_settings)
static_library('example-backends',
  'swiglu/backend.cpp',
  cpp.has_header('xnnpack.h') ? ['xnnpack/backend.cpp', 'xnnpack/operators.cpp', 'xnnpack/region.cpp'] : [],
  dependencies: sdk_dep,
  kwargs: example_settings,
)
