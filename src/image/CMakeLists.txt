# A library of its own, so that a user of the blur needs no codec.
kernwell_add_library(image_files
  conversion.cpp exr.cpp exr_check.cpp image.cpp image_file.cpp jpeg.cpp netpbm_reader.cpp
  netpbm_writer.cpp photo_metadata.cpp png.cpp png_pixels.cpp radiance.cpp webp.cpp xml.cpp
  tiff/axes.cpp tiff/chunks.cpp tiff/handle.cpp tiff/ome.cpp tiff/page.cpp tiff/reader.cpp
  tiff/tags.cpp tiff/writer.cpp)
target_link_libraries(kernwell_image_files
  PUBLIC kernwell_base
  PRIVATE EXPAT::EXPAT JPEG::JPEG OpenEXR::OpenEXR OpenEXR::OpenEXRCore PNG::PNG ZLIB::ZLIB
          kernwell_system::deflate kernwell_system::exif kernwell_system::tiff
          kernwell_system::webp kernwell_system::webpdemux kernwell_system::webpmux)
