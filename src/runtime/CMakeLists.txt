find_path(OPENCL_HEADERS CL/cl_icd.h REQUIRED)

add_library(kernwell_runtime
  catalogue.cpp device.cpp host.cpp host_array.cpp kernel_cache.cpp memory_pool.cpp program.cpp
  queue.cpp queue_state.cpp selection.cpp staging_ring.cpp
  cuda/context.cpp cuda/discovery.cpp cuda/driver.cpp cuda/nvrtc.cpp cuda/signatures.cpp
  opencl/build_log.cpp opencl/context.cpp opencl/discovery.cpp opencl/status.cpp opencl/vendors.cpp)
add_library(kernwell::runtime ALIAS kernwell_runtime)
target_compile_features(kernwell_runtime PUBLIC cxx_std_20)
target_include_directories(kernwell_runtime PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(kernwell_runtime SYSTEM PRIVATE ${OPENCL_HEADERS})
target_compile_definitions(kernwell_runtime PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(kernwell_runtime PRIVATE kernwell_internal ${CMAKE_DL_LIBS})
kernwell_embed_kernels(kernwell_runtime dialect_sources
  dialect/cuda.cl dialect/opencl.cl dialect/atomics.cl dialect/lanes.cl dialect/teams.cl)
