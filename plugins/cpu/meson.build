plugin_sources = files(
  'activation.cpp',
  'convolutions.cpp',
  'elementwise.cpp',
  'gemm.cpp',
  'generator.cpp',
  'matrix_products.cpp',
  'movements.cpp',
  'padder.cpp',
  'pattern.cpp',
  'plugin.cpp',
  'pools.cpp',
  'reductions.cpp',
  'simd/kernels.cpp',
  'strides.cpp',
  'window.cpp',
)
plugin_deps = [dependency('libhwy', include_type: 'system')]
