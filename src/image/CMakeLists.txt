find_package(JPEG REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

add_library(kernwell_image
  blur.cpp plan.cpp verification.cpp cpu/blur.cpp
  io/exr.cpp io/exr_check.cpp io/image.cpp io/image_file.cpp io/jpeg.cpp io/netpbm_reader.cpp
  io/netpbm_writer.cpp io/png.cpp
  device/march.cpp device/method.cpp device/tiles.cpp device/two_passes.cpp)
add_library(kernwell::image ALIAS kernwell_image)
# Lets loops with a conditional division become vector code. It changes no result.
set_source_files_properties(cpu/blur.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
target_link_libraries(kernwell_image
  PUBLIC kernwell_runtime
  PRIVATE kernwell_internal JPEG::JPEG OpenEXR::OpenEXR OpenEXR::OpenEXRCore PNG::PNG
          ${EXIF_LIBRARY})
kernwell_embed_kernels(kernwell_image blur_base_sources
  kernels/blur_rules.h kernels/frame.h kernels/samples.cl)
kernwell_embed_kernels(kernwell_image blur_march_sources kernels/march.cl)
kernwell_embed_kernels(kernwell_image blur_rows_sources kernels/runs.cl kernels/rows.cl)
kernwell_embed_kernels(kernwell_image blur_columns_sources kernels/runs.cl kernels/columns.cl)
