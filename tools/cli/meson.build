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

tenon_cli = executable('tenon',
  files(
    'base/console.cpp',
    'base/files.cpp',
    'base/table.cpp',
    'base/text.cpp',
    'options/arguments.cpp',
    'options/config.cpp',
    'options/settings.cpp',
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
    'commands/explain_text.cpp',
    'commands/inputs.cpp',
    'commands/json_reports.cpp',
    'commands/labels.cpp',
    'commands/plugins.cpp',
    'commands/profile.cpp',
    'commands/recording.cpp',
    'commands/run.cpp',
    'commands/stream.cpp',
    'commands/workload.cpp',
    'main.cpp',
  ),
  dependencies: [tenon_dep, cli11_dep, json_dep],
  # Kernels take the time of a run; this code is better quick to build.
  override_options: get_option('optimization') == '3' ? ['optimization=1'] : [],
  install: true,
  install_rpath: '$ORIGIN/../' + get_option('libdir'),
)
