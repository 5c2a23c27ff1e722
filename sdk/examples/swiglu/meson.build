project('swiglu', 'cpp',
  version: '1.0.0',
  meson_version: '>=1.0',
  default_options: ['buildtype=release', 'cpp_std=c++17'],
)

tenon = dependency('tenon-plugin')
plugin_folder = tenon.get_variable('plugin_subdir')

shared_library('swiglu', 'backend.cpp',
  dependencies: tenon,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_folder,
)
import('fs').copyfile('swiglu.plugin.json', install: true, install_dir: plugin_folder)
