executable('benchmark-opencl', 'main.cpp', 'plain_kernels.cpp',
  dependencies: [tenon_dep, opencl_dep],
  build_by_default: get_option('tests').enabled(),
)
