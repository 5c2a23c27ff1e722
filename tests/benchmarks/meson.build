# `meson test --benchmark -v` runs these; the tests do not.
benchmark('planner', executable('benchmark-planner', 'planner.cpp', dependencies: core_internals_dep))
