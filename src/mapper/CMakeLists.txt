kernwell_add_library(mapper
  mapper.cpp output.cpp pipeline.cpp read_prefetch.cpp record_sink.cpp remote_queue.cpp
  work_queue.cpp workers.cpp
  align/aligner.cpp align/alignment.cpp align/end_clipping.cpp align/library_stats.cpp
  align/map_batch.cpp align/mapq.cpp align/packed_reads.cpp align/report.cpp align/short_reads.cpp
  cpu/backend.cpp
  device/backend.cpp device/check.cpp
  index/alt_contigs.cpp index/build.cpp index/index_cache.cpp index/index_file.cpp
  index/reference.cpp
  io/bam_input.cpp io/bam_tags.cpp io/bgzf.cpp io/comment_tags.cpp io/encoding.cpp io/fasta.cpp
  io/read_batch.cpp io/read_file.cpp io/read_source.cpp io/records.cpp io/tags.cpp
  sort/bam_index.cpp sort/duplicates.cpp sort/sorted_writer.cpp sort/sorter.cpp sort/spill_file.cpp)
# What is inlined into the hot loops must not depend on their neighbours in a batch.
set_source_files_properties(cpu/backend.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(kernwell_mapper
  PUBLIC kernwell_io_streams kernwell_mpi kernwell_runtime $<BUILD_INTERFACE:Boost::headers>
  PRIVATE kernwell_system::deflate kernwell_system::isal kernwell_system::zstd)
target_compile_definitions(kernwell_mapper PRIVATE KERNWELL_VERSION="${PROJECT_VERSION}")

# The build needs only htslib's headers, since the library is loaded when a file needs it.
# The compiler is asked, since conda's cannot use the system's headers that find_path() would find.
include(CheckIncludeFileCXX)
check_include_file_cxx(htslib/sam.h KERNWELL_HAS_HTSLIB)
if(KERNWELL_HAS_HTSLIB)
  target_sources(kernwell_mapper PRIVATE hts/cram_writer.cpp hts/functions.cpp hts/reader.cpp)
else()
  unset(KERNWELL_HAS_HTSLIB CACHE) # So that the next configuration looks again.
  message(STATUS "Without htslib (Debian and Ubuntu: libhts-dev), the mapper lacks CRAM and SAM input")
  target_sources(kernwell_mapper PRIVATE hts/absent.cpp)
endif()

set(shared_rules kernels/bases.h kernels/seeds.h kernels/hits.h
  kernels/candidates.h)
kernwell_embed(kernwell_mapper mapper_search_sources
  ${shared_rules} kernels/choice.h kernels/rescue.h kernels/search.cl)
kernwell_embed(kernwell_mapper mapper_align_sources
  ${shared_rules} kernels/band.h kernels/smith_waterman.h kernels/align.cl)
