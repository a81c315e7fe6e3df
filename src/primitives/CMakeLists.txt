kernwell_add_library(primitives row_schedule.cpp scan.cpp)
target_link_libraries(kernwell_primitives PUBLIC kernwell_runtime)
# advance.hpp includes the header of its kernels.
target_include_directories(kernwell_primitives
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/kernwell_primitives_kernels>)
kernwell_embed(kernwell_primitives scan_sources kernels/scan.cl)
kernwell_embed(kernwell_primitives row_sources
  kernels/row_layout.h kernels/weight.cl kernels/row_team.cl kernels/hash_map.cl)
kernwell_embed(kernwell_primitives schedule_sources kernels/row_schedule.cl)
kernwell_embed(kernwell_primitives merge_sources kernels/row_merge.cl)
