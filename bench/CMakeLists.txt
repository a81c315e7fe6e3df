add_executable(generate_graph generate_graph.cpp graph_shapes.cpp)
target_link_libraries(generate_graph PRIVATE kernwell_runtime kernwell_internal CLI11::CLI11)

add_executable(time_blur time_blur.cpp)
target_link_libraries(time_blur PRIVATE kernwell_image kernwell_internal CLI11::CLI11)
kernwell_optimise_lightly(time_blur)

add_executable(fma_rate fma_rate.cpp)
target_link_libraries(fma_rate PRIVATE kernwell_image kernwell_internal)

add_executable(time_bands time_bands.cpp)
target_link_libraries(time_bands PRIVATE kernwell_mapper kernwell_internal)
