core_sources += files(
  'bindings.cpp',
  'contexts.cpp',
  'evaluator.cpp',
  'model.cpp',
  'options.cpp',
  'reports.cpp',
  'session.cpp',
  'signature.cpp',
)
