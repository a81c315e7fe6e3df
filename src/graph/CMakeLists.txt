find_package(Boost CONFIG REQUIRED COMPONENTS iostreams)
find_package(FastFloat REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_library(kernwell_graph
  device_steps.cpp fixed_point.cpp louvain.cpp outer_loop.cpp
  cpu/census.cpp cpu/contraction.cpp cpu/steps.cpp cpu/vector_loops.cpp
  io/block_parser.cpp io/csr_builder.cpp io/edge_list.cpp io/fields.cpp io/graph_file.cpp
  io/header.cpp io/input_file.cpp io/matrix_market.cpp io/name_table.cpp io/other_formats.cpp
  io/rows.cpp io/sample.cpp io/text_file.cpp io/vertex_ids.cpp)
add_library(kernwell::graph ALIAS kernwell_graph)
target_link_libraries(kernwell_graph
  PUBLIC kernwell_runtime
  PRIVATE kernwell_primitives kernwell_internal Boost::iostreams FastFloat::fast_float ${ZSTD_LIBRARY})
kernwell_embed_kernels(kernwell_graph louvain_sources
  kernels/louvain_rules.h kernels/choose.cl kernels/levels.cl kernels/census.cl)
