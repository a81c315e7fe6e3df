add_executable(kernwell
  console.cpp main.cpp process.cpp
  job/job.cpp job/node.cpp job/same_file.cpp
  manual/completion.cpp manual/man_page.cpp manual/reference.cpp)
target_compile_definitions(kernwell PRIVATE KERNWELL_VERSION="${PROJECT_VERSION}")
kernwell_optimise_lightly(kernwell)
target_link_libraries(kernwell PRIVATE kernwell_io kernwell_mpi kernwell_runtime kernwell_internal
                                       CLI11::CLI11 nlohmann_json::nlohmann_json)
if(KERNWELL_DIAGNOSE)
  target_sources(kernwell PRIVATE
    diagnose/compile.cpp diagnose/devices.cpp diagnose/doctor.cpp diagnose/doctor_environment.cpp
    diagnose/doctor_program.cpp diagnose/doctor_text.cpp diagnose/each_device.cpp diagnose/explain.cpp
    diagnose/precision.cpp diagnose/node_reports.cpp diagnose/tool_checks.cpp diagnose/trace.cpp
    diagnose/trace_report.cpp)
  file(RELATIVE_PATH to_hooks ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/kernwell)
  target_compile_definitions(kernwell PRIVATE KERNWELL_DIAGNOSE KERNWELL_HOOKS_FOLDER="${to_hooks}")
  add_subdirectory(../diagnose/trace/hooks hooks)
  add_dependencies(kernwell kernwell-trace)
  target_link_libraries(kernwell PRIVATE kernwell_diagnose)
endif()
if(KERNWELL_GRAPH)
  target_sources(kernwell PRIVATE
    graph/analysis.cpp graph/analysis_commands.cpp graph/findings.cpp graph/output_files.cpp
    graph/cluster.cpp graph/cluster_files.cpp graph/cluster_flags.cpp graph/cluster_report.cpp
    graph/convert.cpp graph/graph_input.cpp graph/gunrock_flags.cpp graph/modularity.cpp
    graph/source_flags.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_GRAPH)
  target_link_libraries(kernwell PRIVATE kernwell_graph)
endif()
if(KERNWELL_IMAGE)
  target_sources(kernwell PRIVATE
    blur/blur.cpp blur/blur_flags.cpp blur/filter_flags.cpp blur/pixel_filter.cpp blur/tiff_stream.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_IMAGE)
  target_link_libraries(kernwell PRIVATE kernwell_image kernwell_image_files)
endif()
if(KERNWELL_MAPPER)
  target_sources(kernwell PRIVATE map/map.cpp map/map_flags.cpp map/map_index.cpp map/mem_flags.cpp
    map/ngm_flags.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_MAPPER)
  target_link_libraries(kernwell PRIVATE kernwell_mapper)
endif()
if(KERNWELL_RENDER)
  target_sources(kernwell PRIVATE render/passes.cpp render/render.cpp render/render_flags.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_RENDER)
  target_link_libraries(kernwell PRIVATE kernwell_render)
endif()
