cli11_dep = dependency('CLI11', required: get_option('cli'), include_type: 'system')
if not cli11_dep.found()
  subdir_done()
endif

# These are used as headers only, so the command needs no shared library but tenon's.
foreach header : ['stb/stb_image.h', 'stb/stb_image_resize.h', 'protozero/pbf_reader.hpp']
  if not cpp.has_header(header, required: get_option('cli'))
    subdir_done()
  endif
endforeach

subdir('page')
subdir('templates')

# Kernels take the time of a run; this code is better quick to build.
cli_options = get_option('optimization') == '3' ? ['optimization=1'] : []
cli_deps = [tenon_dep, cli11_dep, json_dep]
cli_rpath = '$ORIGIN/../' + get_option('libdir')

cli_objects = static_library('tenon-cli',
  files(
    'base/console.cpp',
    'base/files.cpp',
    'base/interruption.cpp',
    'base/table.cpp',
    'base/text.cpp',
    'options/arguments.cpp',
    'options/config.cpp',
    'options/settings.cpp',
    'options/train_config.cpp',
    'tensors/conversion.cpp',
    'tensors/elements.cpp',
    'tensors/image.cpp',
    'tensors/input_file.cpp',
    'tensors/npy.cpp',
    'tensors/onnx_tensor.cpp',
    'tensors/orientation.cpp',
    'tensors/picture.cpp',
    'tensors/tensor.cpp',
    'commands/bench.cpp',
    'commands/explain.cpp',
    'commands/explain_report.cpp',
    'commands/explain_text.cpp',
    'commands/inputs.cpp',
    'commands/json_reports.cpp',
    'commands/labels.cpp',
    'commands/new_plugin.cpp',
    'commands/plugins.cpp',
    'commands/profile.cpp',
    'commands/recording.cpp',
    'commands/run.cpp',
    'commands/stream.cpp',
    'commands/workload.cpp',
    'main.cpp',
  ),
  dependencies: cli_deps,
  override_options: cli_options,
)

tenon_cli = executable('tenon', 'commands/hand_over.cpp',
  link_whole: cli_objects,
  dependencies: cli_deps,
  override_options: cli_options,
  install: true,
  install_rpath: cli_rpath,
)

if not train_dep.found()
  subdir_done()
endif

# The same command, with training. `tenon` starts it when that is asked for, and so needs neither
# libtenon-train nor zlib itself.
executable('tenon-train',
  files(
    'data/array.cpp',
    'data/array_column.cpp',
    'data/data_file.cpp',
    'data/data_set.cpp',
    'data/npz.cpp',
    'data/order.cpp',
    'data/picture_folder.cpp',
    'data/targets.cpp',
    'train/command.cpp',
    'train/display.cpp',
    'train/explain.cpp',
    'train/history.cpp',
    'train/job.cpp',
    'train/keeper.cpp',
    'train/loop.cpp',
  ),
  link_whole: cli_objects,
  dependencies: [cli_deps, train_dep, threads_dep, dependency('zlib', include_type: 'system')],
  override_options: cli_options,
  install: true,
  install_rpath: cli_rpath,
)
