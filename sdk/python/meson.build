module_args = generate_dep.found() ? ['-DTENON_HAS_GENERATE'] : []

if not get_option('python').enabled()
  # Never built here, but the linter finds its flags.
  headers = dependency('python3', required: false, include_type: 'system')
  if get_option('tests').enabled() and headers.found()
    static_library('python-native', 'native/module.cpp',
      build_by_default: false,
      cpp_args: module_args,
      dependencies: [sdk_dep, headers],
    )
  endif
  subdir_done()
endif

# That of this Python, and not the system's, which may be too old for its NumPy.
pybind11_include = run_command(python, '-c', 'import pybind11; print(pybind11.get_include())', check: true)

python.extension_module('_native', 'native/module.cpp',
  cpp_args: module_args + ['-isystem' + pybind11_include.stdout().strip()],
  dependencies: [python.dependency(include_type: 'system'), train_dep, generate_dep],
  override_options: code_options,
  build_rpath: '$ORIGIN/lib',
  install: true,
  install_rpath: '$ORIGIN/lib',
  subdir: 'tenon',
)
python.install_sources(
  'tenon/__init__.py',
  'tenon/__main__.py',
  'tenon/_arrays.py',
  'tenon/_errors.py',
  'tenon/_events.py',
  'tenon/_generator.py',
  'tenon/_graph.py',
  'tenon/_inference_session.py',
  'tenon/_model.py',
  'tenon/_native.pyi',
  'tenon/_session.py',
  'tenon/_trainer.py',
  'tenon/py.typed',
  subdir: 'tenon',
)
