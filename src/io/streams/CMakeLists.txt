# A library of its own, so that only the tools that read compressed files need these libraries.
kernwell_add_library(io_streams input_file.cpp line_reader.cpp read_ahead.cpp sections.cpp)
target_link_libraries(kernwell_io_streams
  PUBLIC kernwell_io
  PRIVATE kernwell_mpi Boost::iostreams ZLIB::ZLIB kernwell_system::isal kernwell_system::zstd)
kernwell_optimise_lightly(kernwell_io_streams)
