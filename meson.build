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
    # Most of a source's compile time goes on headers and templates that its neighbours share.
    'unity=on',
    'unity_size=16',
  ],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')

# Designated initialisers leave fields zero on purpose: that is how the ABI's structs grow.
add_project_arguments('-Wno-missing-field-initializers', language: ['c', 'cpp'])
add_project_arguments('-fvisibility-inlines-hidden', language: 'cpp')
# In a unity build g++ takes each source for a header, and so objects to its file-local types.
add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')

if get_option('fuzzers')
  # Following the stack's depth needs a variable that only a fuzzer has.
  add_project_arguments('-fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp', language: 'cpp')
endif

only_plugin = get_option('only_plugin') == 'all' ? '' : get_option('only_plugin')
is_static = get_option('static')
is_small = get_option('operators') != [] or get_option('optimization') == 's'

# `code_options` and `size_dep` apply to everything but the kernels' inner loops. -O3 makes such
# code slower to compile and no faster. The small profile optimises it for size, at link time.
code_options = get_option('optimization') == '3' ? ['optimization=2'] : []
size_dep = declare_dependency()
size_link_args = []
if is_small and get_option('optimization') in ['3', 's']
  code_options = ['optimization=s']
  if cpp.get_id() == 'gcc' and cpp.has_argument('-Oz') and get_option('b_sanitize') == 'none'
    size_link_args = ['-flto', '-flto-partition=one', '-Oz', '-ffunction-sections', '-Wl,--gc-sections']
    if cpp.has_multi_link_arguments('-fuse-ld=gold', '-Wl,--icf=safe')
      size_link_args += ['-fuse-ld=gold', '-Wl,--icf=safe']
    endif
    size_dep = declare_dependency(compile_args: ['-flto', '-fno-rtti', '-Oz'], link_args: size_link_args)
  endif
endif

# A wheel holds an installation of its own, inside the package.
library_dir = get_option('libdir')
program_dir = get_option('bindir')
notices_dir = 'share/doc/tenon'
if get_option('python').enabled()
  python = import('python').find_installation(pure: false)
  library_dir = python.get_install_dir() / 'tenon' / 'lib'
  program_dir = python.get_install_dir() / 'tenon' / 'bin'
  notices_dir = python.get_install_dir() / 'tenon' / notices_dir
endif

opencl_dep = dependency('OpenCL', required: get_option('opencl'), include_type: 'system')
if opencl_dep.found()
  opencl_dep = declare_dependency(
    dependencies: opencl_dep,
    compile_args: '-DCL_TARGET_OPENCL_VERSION=120',
  )
endif

subdir('config')
if only_plugin != ''
  sdk_dep = dependency('tenon-plugin')
  subdir('plugins')
  subdir_done()
endif

json_dep = declare_dependency(
  include_directories: 'sdk/internal',
  dependencies: dependency('nlohmann_json', include_type: 'system'),
)
threads_dep = dependency('threads')

install_data('THIRD_PARTY_NOTICES.md', install_dir: notices_dir, install_tag: 'runtime')

wheel_libraries = []
subdir('sdk')
subdir('plugins')
subdir('core')
subdir('sdk/generate')
subdir('sdk/packages')
subdir('sdk/examples')
subdir('sdk/python')
subdir('tools/cli')
subdir('tools/bench/native')

# A wheel carries these libraries, since it would not start on a machine without them.
if get_option('python').enabled()
  foreach name : wheel_libraries
    link = run_command(cpp.cmd_array(), '-print-file-name=' + name + '.so', check: true).stdout().strip()
    file = run_command('realpath', '-e', link, check: true).stdout().strip()
    major_version = file.split('.so.')[-1].split('.')[0]
    install_data(file,
      install_dir: library_dir,
      install_tag: 'runtime',
      rename: '@0@.so.@1@'.format(name, major_version),
    )
  endforeach
endif

# doctest is one header, and Debian gives it no pkg-config file.
if cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir('tests')
endif
