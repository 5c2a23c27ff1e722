core_sources += files(
  'bindings.cpp',
  'contexts.cpp',
  'environment.cpp',
  'evaluator.cpp',
  'feeds.cpp',
  'model.cpp',
  'options.cpp',
  'reports.cpp',
  'session.cpp',
  'signature.cpp',
  'state.cpp',
)
