core_sources += files(
  'kernel_args.cpp',
  'partners.cpp',
  'program.cpp',
  'resident_tensor.cpp',
  'slot_tensor.cpp',
  'slots.cpp',
)
