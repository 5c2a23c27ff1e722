core_sources += files(
  'abi.cpp',
  'aligned_bytes.cpp',
  'job_thread.cpp',
  'mapped_file.cpp',
  'paths.cpp',
  'result.cpp',
  'sha256.cpp',
  'shared_bytes.cpp',
  'text.cpp',
  'thread_pool.cpp',
)
