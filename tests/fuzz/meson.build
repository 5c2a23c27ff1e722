# Name: source, and what it calls.
fuzzers = {
  'onnx': ['model.cpp', tenon_dep],
  'tflite': ['model.cpp', tenon_dep],
  'gguf': ['model.cpp', tenon_dep],
  'manifest': ['manifest.cpp', core_internals_dep],
  'costs': ['costs.cpp', core_internals_dep],
  'checkpoint': ['checkpoint.cpp', [train_dep, dependency('zlib')]],
  'config': ['config.cpp', cli_dep],
  'npy': ['npy.cpp', cli_dep],
  'pb': ['pb.cpp', cli_dep],
  'idx': ['idx.cpp', data_dep],
}
if generate_dep.found()
  fuzzers += {
    'tokenizer': ['tokenizer.cpp', generate_internals_dep],
    'template': ['template.cpp', generate_internals_dep],
  }
endif
checkpoint_model = meson.project_source_root() / 'tests/end_to_end/checkpoint_v1/net.onnx'
fuzzer_targets = []
foreach name, fuzzer : fuzzers
  # Without libFuzzer they are never built, but the linter finds their flags.
  program = executable('fuzz-' + name, fuzzer[0], 'target.cpp',
    build_by_default: get_option('fuzzers'),
    cpp_args: ['-DIMPORTER="@0@"'.format(name), '-DCHECKPOINT_MODEL="@0@"'.format(checkpoint_model)],
    dependencies: fuzzer[1],
    link_args: '-fsanitize=fuzzer',
  )
  fuzzer_targets += program
  found = meson.current_source_dir() / 'found' / name
  if get_option('fuzzers') and fs.is_dir(found)
    test('fuzz-' + name, program, args: ['-runs=0', '-timeout=20', '-rss_limit_mb=2048', found], suite: 'unit')
    unit_test_targets += program
  endif
endforeach
alias_target('fuzzers', fuzzer_targets, plugin_modules)
