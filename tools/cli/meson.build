cli11_dep = dependency('CLI11', required: get_option('cli'), include_type: 'system')
if not cli11_dep.found()
  subdir_done()
endif

# These are used as headers only.
foreach header : ['stb/stb_image.h', 'stb/stb_image_resize.h', 'protozero/pbf_reader.hpp']
  if not cpp.has_header(header, required: get_option('cli'))
    subdir_done()
  endif
endforeach

subdir('conform')
subdir('page')
subdir('pictures')
subdir('templates')

# Kernels take the time of a run; this code is better quick to build.
cli_deps = [tenon_dep, cli11_dep, json_dep, dependency('dl')]
cli_settings = {'override_options': get_option('optimization') == '3' ? ['optimization=1'] : []}
# A bundle's library is in ../lib, wherever the program was copied from.
program_settings = cli_settings + {
  'build_rpath': '$ORIGIN/../lib',
  'install': true,
  'install_dir': program_dir,
  'install_rpath': '$ORIGIN/../lib:$ORIGIN/../' + get_option('libdir'),
  'install_tag': 'runtime',
}

picture_objects = static_library('tenon-pictures', picture_sources,
  dependencies: [cli_deps, picture_deps],
  kwargs: cli_settings,
)
cli_objects = static_library('tenon-cli',
  files(
    'base/child.cpp',
    'base/console.cpp',
    'base/encoding.cpp',
    'base/file_set.cpp',
    'base/files.cpp',
    'base/interruption.cpp',
    'base/process.cpp',
    'base/programs.cpp',
    'base/table.cpp',
    'base/text.cpp',
    'bundle/bundled_config.cpp',
    'bundle/command.cpp',
    'bundle/folder.cpp',
    'bundle/libraries.cpp',
    'commands/bench.cpp',
    'commands/compare.cpp',
    'commands/explain.cpp',
    'reports/explain_report.cpp',
    'reports/explain_text.cpp',
    'workload/inputs.cpp',
    'reports/json_reports.cpp',
    'reports/labels.cpp',
    'commands/language_models.cpp',
    'commands/new_plugin.cpp',
    'commands/plugins.cpp',
    'commands/profile.cpp',
    'workload/pins.cpp',
  'workload/recording.cpp',
    'commands/run.cpp',
    'workload/stream.cpp',
    'workload/workload.cpp',
    'options/arguments.cpp',
    'options/config.cpp',
    'options/settings.cpp',
    'options/train_config.cpp',
    'tensors/conversion.cpp',
    'tensors/difference.cpp',
    'tensors/elements.cpp',
    'tensors/image.cpp',
    'tensors/input_file.cpp',
    'tensors/npy.cpp',
    'tensors/onnx_tensor.cpp',
    'tensors/tensor.cpp',
  ),
  dependencies: cli_deps,
  kwargs: cli_settings,
)
cli_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: [cli_objects, picture_objects],
  dependencies: [cli_deps, picture_deps],
)
program_deps = [
  cli_dep,
  declare_dependency(
    link_whole: static_library('tenon-main', 'main.cpp', dependencies: cli_deps, kwargs: cli_settings),
  ),
]

# `bundle` looks for the notices where they are installed. This makes that hold before installing.
notices_in_build = meson.current_build_dir() / '../share/doc/tenon'
run_command('mkdir', '-p', notices_in_build, check: true)
run_command('ln', '-sf', meson.project_source_root() / 'THIRD_PARTY_NOTICES.md', notices_in_build, check: true)

# `tenon` starts the others when they are asked for, and so is small enough to deploy. Each program
# takes from this library the stubs of the commands that it lacks.
program_deps += declare_dependency(
  link_with: static_library('tenon-stubs',
    'commands/without_conform.cpp',
    'commands/without_generate.cpp',
    'commands/without_training.cpp',
    dependencies: cli_deps,
    override_options: cli_settings['override_options'] + ['unity=off'],
  ),
)
tenon_cli = executable('tenon', dependencies: program_deps, kwargs: program_settings)

if not is_static
  executable('tenon-conform', conform_sources,
    dependencies: [program_deps, threads_dep],
    kwargs: program_settings,
  )
endif

if generate_dep.found()
  executable('tenon-generate',
    'generate/command.cpp',
    'generate/other_commands.cpp',
    'generate/message_reader.cpp', 'generate/prompt.cpp',
    'generate/target.cpp',
    dependencies: [program_deps, generate_dep],
    kwargs: program_settings,
  )
endif

if not train_dep.found()
  subdir_done()
endif

data_deps = [cli_dep, threads_dep, dependency('zlib', include_type: 'system')]
data_dep = declare_dependency(
  link_with: static_library('tenon-data',
    'data/array.cpp',
    'data/array_column.cpp',
    'data/data_file.cpp',
    'data/data_set.cpp',
    'data/npz.cpp',
    'data/order.cpp',
    'data/picture_folder.cpp',
    'data/targets.cpp',
    dependencies: data_deps,
    kwargs: cli_settings,
  ),
  dependencies: data_deps,
)

executable('tenon-train',
  'train/command.cpp',
  'train/display.cpp',
  'train/explain.cpp',
  'train/history.cpp',
  'train/job.cpp',
  'train/checkpoint_manager.cpp',
  'train/loop.cpp',
  dependencies: [program_deps, data_dep, train_dep],
  kwargs: program_settings,
)
