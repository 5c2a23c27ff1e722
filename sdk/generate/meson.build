generate_dep = dependency('', required: false)
generate_option = get_option('generate').disable_auto_if(is_static)
pcre2_dep = dependency('libpcre2-8', version: '>=10.40', required: generate_option, include_type: 'system')
utf8proc_dep = dependency('libutf8proc', required: generate_option, include_type: 'system')
if is_static or not pcre2_dep.found() or not utf8proc_dep.found()
  subdir_done()
endif

wheel_libraries += ['libpcre2-8', 'libutf8proc']
generate_deps = [tenon_dep, json_dep, threads_dep, pcre2_dep, utf8proc_dep]
generate_objects = static_library('tenon-generate-core',
  'base/json.cpp',
  'base/utf8.cpp',
  'tokenizer/added_tokens.cpp',
  'tokenizer/bpe.cpp',
  'tokenizer/normalizers.cpp',
  'tokenizer/pattern.cpp',
  'tokenizer/pre_tokenizers.cpp',
  'tokenizer/tokenizer.cpp',
  'tokenizer/tokenizer_gguf.cpp',
  'tokenizer/tokenizer_json.cpp',
  'tokenizer/vocabulary.cpp',
  'jinja/expression_parser.cpp',
  'jinja/filters.cpp',
  'jinja/formatting.cpp',
  'jinja/globals.cpp',
  'jinja/lexer.cpp',
  'jinja/operators.cpp',
  'jinja/parser.cpp',
  'jinja/renderer.cpp',
  'jinja/strings.cpp',
  'jinja/template.cpp',
  'jinja/value.cpp',
  'model/chat_template.cpp',
  'model/config.cpp',
  'model/folder.cpp',
  'model/text_codec.cpp',
  'decoding/decoder.cpp',
  'decoding/generator.cpp',
  'decoding/language_model.cpp',
  'decoding/ports.cpp',
  'decoding/sampler.cpp',
  'decoding/session_options.cpp',
  'api.cpp',
  dependencies: generate_deps,
  gnu_symbol_visibility: 'hidden',
  override_options: code_options,
  pic: true,
)
libtenon_generate = shared_library('tenon-generate',
  link_whole: generate_objects,
  dependencies: generate_deps,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  build_rpath: '$ORIGIN',
  install_rpath: '$ORIGIN',
  kwargs: library_settings,
)

generate_dep = declare_dependency(link_with: libtenon_generate, dependencies: tenon_dep)
generate_internals_dep = declare_dependency(
  include_directories: '.',
  link_with: generate_objects,
  dependencies: generate_deps,
)
