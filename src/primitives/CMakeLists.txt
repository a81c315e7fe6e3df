add_library(kernwell_primitives row_schedule.cpp scan.cpp)
target_link_libraries(kernwell_primitives PUBLIC kernwell_runtime PRIVATE kernwell_internal)
kernwell_embed_kernels(kernwell_primitives scan_sources kernels/scan.cl)
kernwell_embed_kernels(kernwell_primitives row_sources
  kernels/row_layout.h kernels/weight.cl kernels/row_team.cl kernels/tally.cl
  kernels/row_schedule.cl kernels/row_merge.cl)
