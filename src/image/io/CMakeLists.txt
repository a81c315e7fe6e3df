# Only the command reads and checks image files, so that a user of the blur needs no codec.
add_library(kernwell_image_files STATIC
  exr.cpp exr_check.cpp image.cpp image_file.cpp jpeg.cpp netpbm_reader.cpp netpbm_writer.cpp
  png.cpp ../verification.cpp)
target_link_libraries(kernwell_image_files
  PUBLIC kernwell_image
  PRIVATE kernwell_internal JPEG::JPEG OpenEXR::OpenEXR OpenEXR::OpenEXRCore PNG::PNG
          kernwell_system::exif)
