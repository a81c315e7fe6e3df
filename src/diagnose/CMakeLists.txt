kernwell_add_library(diagnose
  device_report.cpp explain.cpp library_search.cpp toolkits.cpp
  machine/cuda_checks.cpp machine/device_checks.cpp machine/doctor.cpp machine/icd_checks.cpp
  machine/opencl_checks.cpp machine/system_checks.cpp machine/version_checks.cpp
  program/binary_file.cpp program/fat_binary.cpp program/program_report.cpp program/verdict.cpp
  compile/options.cpp compile/ptx_findings.cpp compile/report.cpp compile/without_gpu.cpp
  precision/measure.cpp precision/promises.cpp precision/reference.cpp precision/text.cpp)
target_link_libraries(kernwell_diagnose
  PUBLIC kernwell_runtime
  PRIVATE kernwell_system::elf kernwell_system::lz4 kernwell_system::mpfr kernwell_system::zstd)
kernwell_embed(kernwell_diagnose precision_probe precision/probe.cl)
kernwell_optimise_lightly(kernwell_diagnose)
