kernwell_add_library(graph
  algorithms/analyzer.cpp algorithms/betweenness.cpp algorithms/bfs.cpp algorithms/check.cpp
  algorithms/components.cpp algorithms/hits.cpp algorithms/kcore.cpp algorithms/pagerank.cpp
  algorithms/ranking.cpp algorithms/sssp.cpp algorithms/strong_components.cpp
  algorithms/triangles.cpp algorithms/tridiagonal.cpp
  operators/cpu_backend.cpp operators/device_backend.cpp operators/device_graph.cpp
  operators/operators.cpp operators/rule_program.cpp
  csr_builder.cpp fixed_point.cpp host_graph.cpp plain_graph.cpp
  community/clustering.cpp community/directed.cpp community/distributed_backend.cpp community/hierarchy.cpp
  community/multilevel.cpp community/quality.cpp community/quality_function.cpp
  community/resolution_search.cpp community/small_communities.cpp community/summary.cpp
  community/validation.cpp
  community/cpu/backend.cpp community/cpu/community_stats.cpp community/cpu/contraction.cpp
  community/cpu/grouping.cpp community/cpu/vector_loops.cpp
  community/device/backend.cpp community/device/check.cpp community/device/resident.cpp
  distributed/edges.cpp distributed/rows.cpp
  generators/random_graph.cpp
  io/binary_graph.cpp io/graph_file.cpp io/label_reader.cpp io/label_writer.cpp io/load_graph.cpp
  io/loaded_graph.cpp io/matrix_array.cpp io/matrix_market.cpp io/metis.cpp io/name_list.cpp
  io/name_table.cpp io/summary_table.cpp io/text_file.cpp io/text_output.cpp io/vertex_ids.cpp
  io/vertex_weights.cpp
  io/table/block_parser.cpp io/table/columns.cpp io/table/edge_list.cpp io/table/fields.cpp
  io/table/header.cpp io/table/id_rules.cpp io/table/networkx.cpp io/table/other_formats.cpp
  io/table/rows.cpp io/table/sample.cpp
  io/xml/elements.cpp io/xml/reader.cpp io/xml/writers.cpp
  plot/chart.cpp plot/community_plot.cpp plot/layout.cpp plot/svg.cpp)
# What is inlined into the hot loops must not depend on their neighbours in a batch.
set_source_files_properties(
  community/cpu/contraction.cpp community/cpu/backend.cpp community/cpu/vector_loops.cpp
  io/table/block_parser.cpp csr_builder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(kernwell_graph
  PUBLIC kernwell_runtime
  PRIVATE kernwell_io_streams kernwell_mpi kernwell_primitives EXPAT::EXPAT
          $<BUILD_INTERFACE:FastFloat::fast_float>)
kernwell_embed(kernwell_graph moving_sources
  community/kernels/louvain_rules.h community/kernels/local_moving.cl community/kernels/moves.cl)
kernwell_embed(kernwell_graph level_sources
  community/kernels/louvain_rules.h community/kernels/levels.cl
  community/kernels/community_stats.cl community/kernels/grouping.cl)
kernwell_embed(kernwell_graph survey_sources
  community/kernels/survey_layout.h community/kernels/survey.cl)

kernwell_embed(kernwell_graph rule_language_sources
  operators/kernels/operator_types.h operators/kernels/rule_language.cl)
kernwell_embed(kernwell_graph operator_support_sources
  operators/kernels/frontier.cl operators/kernels/reductions.cl)
# In the order of Operator::Kind.
kernwell_embed(kernwell_graph operator_sources
  operators/kernels/compute.cl operators/kernels/filter.cl operators/kernels/push.cl
  operators/kernels/pull.cl operators/kernels/gather.cl)
kernwell_embed(kernwell_graph mark_sources operators/kernels/mark.cl)
kernwell_embed(kernwell_graph betweenness_rules
  algorithms/rules/hops.h algorithms/rules/path_counts.h algorithms/rules/betweenness.h)
kernwell_embed(kernwell_graph bfs_rules algorithms/rules/hops.h algorithms/rules/bfs.h)
kernwell_embed(kernwell_graph components_rules algorithms/rules/components.h)
kernwell_embed(kernwell_graph hits_rules algorithms/rules/fractions.h algorithms/rules/hits.h)
kernwell_embed(kernwell_graph kcore_rules algorithms/rules/kcore.h)
kernwell_embed(kernwell_graph pagerank_rules
  algorithms/rules/fractions.h algorithms/rules/pagerank.h)
kernwell_embed(kernwell_graph sssp_rules algorithms/rules/sssp.h)
kernwell_embed(kernwell_graph triangles_rules algorithms/rules/triangles.h)
