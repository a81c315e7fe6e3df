kernwell_add_library(primitives mpi.cpp ranks.cpp row_schedule.cpp scan.cpp)
target_link_libraries(kernwell_primitives PUBLIC kernwell_runtime PRIVATE ${CMAKE_DL_LIBS})
# rows.hpp includes the header of its kernels.
target_include_directories(kernwell_primitives
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/kernwell_primitives_kernels>)
kernwell_embed(kernwell_primitives scan_sources kernels/scan.cl)
kernwell_embed(kernwell_primitives row_sources
  kernels/row_layout.h kernels/weight.cl kernels/row_team.cl kernels/tally.cl
  kernels/row_schedule.cl kernels/row_merge.cl)
