project('tenon', 'c', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: [
    'buildtype=release',
    'c_std=c11',
    'cpp_std=c++20',
    'warning_level=3',
    'libdir=lib',
    'b_ndebug=if-release',
  ],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')

# Designated initialisers leave fields zero on purpose: that is how the ABI's structs grow.
add_project_arguments('-Wno-missing-field-initializers', language: ['c', 'cpp'])
add_project_arguments('-fvisibility-inlines-hidden', language: 'cpp')

json_dep = dependency('nlohmann_json', include_type: 'system')
threads_dep = dependency('threads')
opencl_dep = dependency('OpenCL', required: get_option('opencl'), include_type: 'system')
if opencl_dep.found()
  opencl_dep = declare_dependency(
    dependencies: opencl_dep,
    compile_args: '-DCL_TARGET_OPENCL_VERSION=120',
  )
endif

subdir('sdk')
subdir('core')
subdir('plugins')
subdir('sdk/packages')
subdir('tools/cli')
subdir('config')
subdir('tools/benchmarks')

# doctest is one header, and Debian gives it no pkg-config file.
if cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir('tests')
endif
