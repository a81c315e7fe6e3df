# Also a project of its own, for an installed Kernwell.
cmake_minimum_required(VERSION 3.22)
project(kernwell_examples LANGUAGES CXX)
if(NOT TARGET kernwell::runtime)
  find_package(kernwell REQUIRED)
endif()

add_executable(example_kernel kernel.cpp)
target_link_libraries(example_kernel PRIVATE kernwell::runtime)

add_executable(example_embedded embedded.cpp)
target_link_libraries(example_embedded PRIVATE kernwell::runtime)
kernwell_embed_kernels(example_embedded own_kernels squares.cl)

add_executable(example_louvain louvain.cpp)
target_link_libraries(example_louvain PRIVATE kernwell::graph)
