find_package(CLI11 REQUIRED)

add_executable(generate_graph generate_graph.cpp graph_shapes.cpp)
target_link_libraries(generate_graph PRIVATE kernwell_internal CLI11::CLI11)
