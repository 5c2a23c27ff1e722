picture_sources = files('bmp.cpp', 'decode.cpp', 'resample.cpp')
picture_deps = []

# By the name of the library's file, and of its pkg-config package.
picture_libraries = ['libjpeg', 'libpng16', 'libwebp', 'libwebpdemux', 'libexif']
foreach name : picture_libraries
  library_dep = dependency(name, required: get_option('pictures'), include_type: 'system')
  if not library_dep.found()
    picture_sources += files('without_libraries.cpp')
    picture_deps = []
    subdir_done()
  endif
  picture_deps += library_dep
endforeach
picture_sources += files('exif.cpp', 'jpeg.cpp', 'png.cpp', 'webp.cpp')

# Unlike DT_RUNPATH, DT_RPATH also applies to what these libraries need, such as a bundle's zlib.
picture_deps += declare_dependency(link_args: '-Wl,--disable-new-dtags')

wheel_libraries += picture_libraries
