train_sources = []
train_deps = []
subdir('gradients')
subdir('files')
train_sources += files()
