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

if get_option('fuzzers')
  # Following the stack's depth needs a variable that only a fuzzer has.
  add_project_arguments('-fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp', language: 'cpp')
endif

only_plugin = get_option('only_plugin') == 'all' ? '' : get_option('only_plugin')
is_static = get_option('static')
for_size = get_option('optimization') in ['3', 's'] ? ['optimization=s'] : []

shrinking_args = []  # For the linker.
if for_size != [] and cpp.get_id() == 'gcc' and cpp.has_argument('-Oz') and get_option('b_sanitize') == 'none'
  shrinking_args = ['-flto', '-flto-partition=one', '-Oz', '-ffunction-sections', '-Wl,--gc-sections']
  if cpp.has_multi_link_arguments('-fuse-ld=gold', '-Wl,--icf=safe')
    shrinking_args += ['-fuse-ld=gold', '-Wl,--icf=safe']
  endif
endif

# A wheel holds an installation of its own, inside the package.
library_dir = get_option('libdir')
program_dir = get_option('bindir')
if get_option('python').enabled()
  python = import('python').find_installation(pure: false)
  library_dir = python.get_install_dir() / 'tenon' / 'lib'
  program_dir = python.get_install_dir() / 'tenon' / 'bin'
endif

opencl_dep = dependency('OpenCL', required: get_option('opencl'), include_type: 'system')
if opencl_dep.found()
  opencl_dep = declare_dependency(
    dependencies: opencl_dep,
    compile_args: '-DCL_TARGET_OPENCL_VERSION=120',
  )
endif

if only_plugin != ''
  sdk_dep = dependency('tenon-plugin')
  subdir('plugins')
  subdir_done()
endif

json_dep = dependency('nlohmann_json', include_type: 'system')
threads_dep = dependency('threads')

subdir('sdk')
subdir('plugins')
subdir('core')
subdir('sdk/packages')
subdir('sdk/examples')
subdir('sdk/python')
subdir('tools/cli')
subdir('config')
subdir('tools/bench/native')

# doctest is one header, and Debian gives it no pkg-config file.
if cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir('tests')
endif
