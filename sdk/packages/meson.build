# What lets other builds find an installed tenon. Paths are relative, so the folder can be moved.
package_settings = {
  'VERSION': meson.project_version(),
  'LIBDIR': get_option('libdir'),
  'INCLUDEDIR': get_option('includedir'),
}
package_up = []
foreach part : get_option('libdir').split('/')
  package_up += '..'
endforeach
package_settings += {'UP': '/'.join(package_up)}

pkg_config_packages = {
  'tenon-plugin': ['The headers that a plugin for tenon is built from', '', ''],
  'tenon': ['Runs neural networks on the device', 'tenon-plugin', '-L${libdir} -ltenon'],
}
if train_dep.found()
  pkg_config_packages += {'tenon-train': ['Fine-tunes them', 'tenon', '-L${libdir} -ltenon-train']}
endif
if generate_dep.found()
  pkg_config_packages += {'tenon-generate': ['Runs language models', 'tenon', '-L${libdir} -ltenon-generate']}
endif
foreach name, package : pkg_config_packages
  configure_file(
    input: 'package.pc.in',
    output: name + '.pc',
    configuration: package_settings + {
      'NAME': name, 'DESCRIPTION': package[0], 'REQUIRES': package[1], 'LIBS': package[2],
    },
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach

foreach name : ['tenon-config.cmake', 'tenon-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: package_settings,
    install_dir: get_option('libdir') / 'cmake' / 'tenon',
  )
endforeach
