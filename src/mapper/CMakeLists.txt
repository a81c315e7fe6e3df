kernwell_add_library(mapper
  alignment.cpp dealer.cpp device_steps.cpp judge.cpp library.cpp map_batch.cpp opening.cpp
  packed_reads.cpp placer.cpp remote.cpp report.cpp run.cpp workers.cpp cpu/steps.cpp
  index/build.cpp index/index_file.cpp index/reference.cpp
  io/bam_input.cpp io/bam_tags.cpp io/encoding.cpp io/fasta.cpp io/line_reader.cpp
  io/read_batch.cpp io/read_file.cpp io/read_source.cpp io/records.cpp io/tags.cpp)
# What is inlined into the hot loops must not depend on their neighbours in a batch.
set_source_files_properties(cpu/steps.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(kernwell_mapper
  PUBLIC kernwell_files kernwell_primitives
  PRIVATE kernwell_system::deflate)

set(shared_rules kernels/names.cl kernels/bases.h kernels/seeds.h kernels/hits.h kernels/candidates.h)
kernwell_embed(kernwell_mapper mapper_search_sources
  ${shared_rules} kernels/rescue.h kernels/search.cl)
kernwell_embed(kernwell_mapper mapper_align_sources
  ${shared_rules} kernels/band.h kernels/cell.h kernels/align.cl)
