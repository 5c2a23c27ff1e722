# Test code gains nothing from optimisation, and builds several times faster without it.
test_options = ['optimization=0']

subdir('support/plugins')
test_args = [
  '-DTEST_PLUGIN_FOLDER="@0@"'.format(test_plugin_folder),
  '-DBUNDLED_MODEL_FOLDER="@0@"'.format(meson.project_source_root() / 'sdk/examples/fashion-mnist'),
]

test_main = static_library('test-main', 'support/main.cpp',
  override_options: test_options,
)
doctest_main_dep = declare_dependency(link_with: test_main)

test_support = static_library('test-support',
  'session/random_graph.cpp',
  'session/tiny_decoder.cpp',
  'support/devices.cpp',
  'support/explanation.cpp',
  'support/network.cpp',
  cpp_args: test_args,
  dependencies: [sdk_dep, json_dep],
  override_options: test_options,
)
api_test_dep = declare_dependency(link_with: test_support, dependencies: [tenon_dep, threads_dep])

unit_test_targets = test_plugins + plugin_modules

subdir('benchmarks')
subdir('operators')
subdir('core')
subdir('train')
subdir('gradients')
subdir('plugins/cpu')
subdir('plugins/opencl')
if is_variable('data_dep')
  subdir('fuzz')
endif

# Name: sources, what they test through, and suite.
test_programs = {
  'core': [core_test_sources, core_internals_dep, 'unit'],
  'thread-pool': [files('core/thread_pool_test.cpp'), core_internals_dep, 'concurrency'],
  'concurrency': [files('session/concurrency_test.cpp'), api_test_dep, 'concurrency'],
  'executors': [
    files('session/async_test.cpp', 'session/executors_test.cpp'),
    api_test_dep,
    'concurrency',
  ],
  'faults': [files('session/faults_test.cpp'), api_test_dep, 'concurrency'],
  'random-placements': [files('session/random_placements_test.cpp'), api_test_dep, 'concurrency'],
  'session': [
    files(
      'session/backends_test.cpp',
      'session/bindings_test.cpp',
      'session/cache_test.cpp',
      'session/control_test.cpp',
      'session/device_ports_test.cpp',
      'session/embedding_test.cpp',
      'session/fork_test.cpp',
      'session/heft_test.cpp',
      'session/random_graphs_test.cpp',
      'session/random_streams_test.cpp',
      'session/rules_test.cpp',
      'session/shapes_test.cpp',
      'session/state_test.cpp',
    ),
    api_test_dep,
    'unit',
  ],
  'cpu': [cpu_test_sources, api_test_dep, 'unit'],
  'c-application': [files('sdk/application.c'), tenon_dep, 'unit'],
}
if train_dep.found()
  test_programs += {
    'gradients': [gradient_test_sources, [api_test_dep, train_dep, train_internals_dep], 'unit'],
  }
endif
if get_option('b_sanitize') == 'none'
  test_programs += {
    'memory': [files('session/memory_test.cpp', 'session/out_of_memory_test.cpp', 'support/allocations.cpp'), [api_test_dep, json_dep], 'unit'],
  }
else
  message('Skipping the memory tests: they replace malloc, as sanitizers do')
endif

concurrency_targets = test_plugins
foreach name, plugin : plugin_targets
  if name in ['reference', 'cpu', 'opencl']
    concurrency_targets += plugin
  endif
endforeach
foreach name, program : test_programs
  target = executable('test-' + name, program[0],
    cpp_args: test_args,
    dependencies: [program[1], doctest_main_dep],
    override_options: test_options,
  )
  test(name, target, suite: program[2], timeout: 450)
  unit_test_targets += target
  if program[2] == 'concurrency'
    concurrency_targets += target
  endif
endforeach
alias_target('concurrency', concurrency_targets)
alias_target('unit-tests', unit_test_targets)

# Never built here, but the linter finds their flags.
static_library('frozen-sources', 'abi/1.0/application.cpp', 'abi/1.0/plugin.cpp',
  build_by_default: false,
  dependencies: sdk_dep,
  override_options: ['cpp_std=c++17', 'unity=off'],
)
static_library('linked-discovery',
  build_by_default: false,
  dependencies: [core_internals_dep, linked_discovery_dep],
)
