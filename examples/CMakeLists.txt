add_executable(example_kernel kernel.cpp)
target_link_libraries(example_kernel PRIVATE kernwell::runtime)

add_executable(example_louvain louvain.cpp)
target_link_libraries(example_louvain PRIVATE kernwell::graph)
