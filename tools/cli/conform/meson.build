case_lines = ''
foreach name : ['elementwise', 'layers', 'windows', 'movements', 'training', 'patterns']
  case_lines += fs.read('cases' / name + '.txt')
endforeach
configure_file(
  input: 'case_lines.hpp.in',
  output: 'case_lines.hpp',
  configuration: {'LINES': case_lines},
)

conform_sources = files(
  'cases.cpp',
  'checks.cpp',
  'command.cpp',
  'guarded_buffer.cpp',
  'guarded_run.cpp',
  'argument_copier.cpp',
  'proxy.cpp',
  'proxy_generator.cpp',
  'case_spec.cpp',
  'report.cpp',
  'case_graph.cpp',
  'case_runner.cpp',
  'supervisor.cpp',
)
