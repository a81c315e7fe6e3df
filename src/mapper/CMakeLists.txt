kernwell_add_library(mapper
  pipeline.cpp read_prefetch.cpp remote_queue.cpp work_queue.cpp workers.cpp
  align/aligner.cpp align/alignment.cpp align/library_stats.cpp align/map_batch.cpp align/mapq.cpp
  align/packed_reads.cpp align/report.cpp
  cpu/backend.cpp
  device/backend.cpp device/check.cpp
  index/build.cpp index/index_cache.cpp index/index_file.cpp index/reference.cpp
  io/bam_input.cpp io/bam_tags.cpp io/encoding.cpp io/fasta.cpp io/read_batch.cpp io/read_file.cpp
  io/read_source.cpp io/records.cpp io/tags.cpp)
# What is inlined into the hot loops must not depend on their neighbours in a batch.
set_source_files_properties(cpu/backend.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(kernwell_mapper
  PUBLIC kernwell_io_streams kernwell_mpi kernwell_runtime
  PRIVATE kernwell_system::deflate)

set(shared_rules kernels/bases.h kernels/seeds.h kernels/hits.h
  kernels/candidates.h)
kernwell_embed(kernwell_mapper mapper_search_sources
  ${shared_rules} kernels/rescue.h kernels/search.cl)
kernwell_embed(kernwell_mapper mapper_align_sources
  ${shared_rules} kernels/band.h kernels/smith_waterman.h kernels/align.cl)
