add_executable(kernwell completion.cpp console.cpp main.cpp man_page.cpp output_file.cpp
                        reference.cpp)
target_compile_definitions(kernwell PRIVATE KERNWELL_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and the two header libraries are slow to optimise.
target_compile_options(kernwell PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(kernwell PRIVATE kernwell_runtime kernwell_internal CLI11::CLI11
                                       nlohmann_json::nlohmann_json)
if(KERNWELL_DIAGNOSE)
  target_sources(kernwell PRIVATE compile.cpp devices.cpp doctor.cpp doctor_program.cpp
                                  each_device.cpp explain.cpp precision.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_DIAGNOSE)
  target_link_libraries(kernwell PRIVATE kernwell_diagnose)
endif()
if(KERNWELL_GRAPH)
  target_sources(kernwell PRIVATE cluster.cpp cluster_flags.cpp cluster_report.cpp convert.cpp
                                  graph_input.cpp modularity.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_GRAPH)
  target_link_libraries(kernwell PRIVATE kernwell_graph)
endif()
if(KERNWELL_IMAGE)
  target_sources(kernwell PRIVATE blur.cpp blur_flags.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_IMAGE)
  target_link_libraries(kernwell PRIVATE kernwell_image_files)
endif()
if(KERNWELL_MAPPER)
  target_sources(kernwell PRIVATE map.cpp map_flags.cpp map_index.cpp)
  target_compile_definitions(kernwell PRIVATE KERNWELL_MAPPER)
  target_link_libraries(kernwell PRIVATE kernwell_mapper)
endif()
