sdk_dep = declare_dependency(include_directories: include_directories('include'))

install_subdir('include/tenon', install_dir: get_option('includedir'))
