project('xnnpack', 'cpp',
  version: '1.0.0',
  meson_version: '>=1.0',
  default_options: ['buildtype=release', 'cpp_std=c++17'],
)

tenon = dependency('tenon-plugin')
plugin_folder = tenon.get_variable('plugin_subdir')
cpp = meson.get_compiler('cpp')
xnnpack = [cpp.find_library('XNNPACK'), cpp.find_library('pthreadpool')]

shared_library('tenon-xnnpack', 'backend.cpp', 'operators.cpp', 'region.cpp',
  dependencies: [tenon, xnnpack],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_folder,
)
import('fs').copyfile('xnnpack.plugin.json', install: true, install_dir: plugin_folder)
