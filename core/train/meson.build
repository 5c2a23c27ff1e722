train_sources = []
subdir('gradients')
subdir('files')
train_sources += files()
