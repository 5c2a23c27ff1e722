train_sources += files()
