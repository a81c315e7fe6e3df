add_library(kernwell_opencl_headers INTERFACE)
target_include_directories(kernwell_opencl_headers SYSTEM INTERFACE ${KERNWELL_OPENCL_HEADERS})
target_compile_definitions(kernwell_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=120)

kernwell_add_library(runtime
  backends.cpp compare.cpp compare_devices.cpp device.cpp fallback.cpp known_answer.cpp
  launch_shape.cpp memory_pool.cpp partition.cpp queue.cpp queue_state.cpp staging_ring.cpp
  status_table.cpp
  cuda/context.cpp cuda/driver.cpp cuda/limits.cpp cuda/listing.cpp cuda/nvrtc.cpp
  cuda/signatures.cpp cuda/translation.cpp
  discovery/catalogue.cpp discovery/device_selector.cpp discovery/discovery.cpp
  discovery/health_records.cpp discovery/policy.cpp discovery/selection.cpp discovery/self_test.cpp
  opencl/build_log.cpp opencl/compiler.cpp opencl/context.cpp opencl/listing.cpp
  opencl/properties.cpp opencl/status.cpp opencl/strict_division.cpp opencl/sub_devices.cpp
  opencl/vendors.cpp
  probe/channel.cpp probe/context_server.cpp probe/driver_libraries.cpp probe/helper.cpp
  probe/probe.cpp probe/protocol.cpp probe/remote_context.cpp probe/watchdog.cpp
  program/assembly.cpp program/build.cpp program/disk_cache.cpp program/includes.cpp
  program/program.cpp program/source_text.cpp program/user_source.cpp)
kernwell_optimise_lightly(kernwell_runtime)
target_link_libraries(kernwell_runtime
  PUBLIC kernwell_base
  PRIVATE $<BUILD_INTERFACE:kernwell_opencl_headers>
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(kernwell_runtime PRIVATE KERNWELL_VERSION="${PROJECT_VERSION}")
kernwell_embed(kernwell_runtime dialect_base_sources
  dialect/cuda.cl dialect/cuda_built_ins.cl dialect/opencl.cl dialect/rounding.cl)
kernwell_embed(kernwell_runtime dialect_group_sources
  dialect/atomics.cl dialect/lanes.cl dialect/teams.cl dialect/bytes.cl)
kernwell_embed(kernwell_runtime cuda_user_sources dialect/cuda_language.cl dialect/cuda_common.cl)
kernwell_embed(kernwell_runtime cuda_vector_sources
  dialect/cuda_vectors.cl dialect/cuda_vector_functions.cl)
kernwell_embed(kernwell_runtime status_tables cuda/results.tsv opencl/statuses.tsv)
kernwell_embed(kernwell_runtime cuda_attributes cuda/attributes.tsv)
kernwell_embed(kernwell_runtime opencl_queries opencl/queries.tsv opencl/constants.tsv)

add_executable(kernwell-probe probe/main.cpp)
target_link_libraries(kernwell-probe PRIVATE kernwell_runtime kernwell_internal)
add_executable(kernwell::probe ALIAS kernwell-probe)
set_target_properties(kernwell-probe PROPERTIES EXPORT_NAME probe)
