# Makes a header of the files that `new-plugin` writes. A language's own file replaces an earlier one.
template_entries = ''
foreach name : [
  'README.md.in', 'manifest.json', 'meson.build.in', 'c/backend.c', 'cpp/backend.cpp',
  'rust/Cargo.toml.in', 'rust/meson.build.in',
  'rust/src/abi.rs', 'rust/src/lib.rs', 'rust/src/plugin.rs',
]
  template_text = fs.read(meson.project_source_root() / 'sdk/templates' / name)
  template_entries += '    {"' + name + '", R"template(' + template_text + ')template"},\n'
endforeach

configure_file(
  input: 'files.hpp.in',
  output: 'files.hpp',
  configuration: {'ENTRIES': template_entries},
)
