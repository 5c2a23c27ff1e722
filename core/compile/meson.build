core_sources += files(
  'kernel_args.cpp',
  'partners.cpp',
  'program.cpp',
  'slot_tensor.cpp',
  'slots.cpp',
)
