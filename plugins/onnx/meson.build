plugin_sources = files()
plugin_deps = []
