executable('fma-peak', 'fma_peak.cpp', cpp_args: '-ffp-contract=fast')
executable('soak', 'soak.cpp', dependencies: [tenon_dep, threads_dep])

if opencl_dep.found()
  subdir('opencl')
endif
