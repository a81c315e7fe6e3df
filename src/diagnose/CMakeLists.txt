find_library(ELF_LIBRARY elf REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_library(kernwell_diagnose
  device_report.cpp explain.cpp library_search.cpp toolkits.cpp
  machine/cuda_checks.cpp machine/device_checks.cpp machine/doctor.cpp machine/icd_checks.cpp
  machine/opencl_checks.cpp machine/system_checks.cpp
  program/binary_file.cpp program/fat_binary.cpp program/program_report.cpp program/verdict.cpp
  compile/ptx_findings.cpp compile/report.cpp
  precision/measure.cpp precision/promises.cpp precision/reference.cpp precision/text.cpp)
add_library(kernwell::diagnose ALIAS kernwell_diagnose)
target_link_libraries(kernwell_diagnose
  PUBLIC kernwell_runtime
  PRIVATE kernwell_internal ${ELF_LIBRARY} ${LZ4_LIBRARY} ${MPFR_LIBRARY} ${ZSTD_LIBRARY})
kernwell_embed_kernels(kernwell_diagnose precision_probe precision/probe.cl)
