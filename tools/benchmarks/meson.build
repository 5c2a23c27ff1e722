executable('fma-peak', 'fma_peak.cpp', cpp_args: '-ffp-contract=fast')

if opencl_dep.found()
  subdir('opencl')
endif
