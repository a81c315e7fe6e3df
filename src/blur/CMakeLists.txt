kernwell_add_library(image
  blur.cpp plan.cpp verification.cpp
  cpu/blur.cpp cpu/doubles.cpp
  device/backend.cpp device/check.cpp device/doubles.cpp device/fused_separable.cpp
  device/tiles.cpp device/two_pass_separable.cpp)
# Lets loops with a conditional division become vector code. It changes no result.
set_source_files_properties(cpu/blur.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
target_link_libraries(kernwell_image PUBLIC kernwell_runtime)
kernwell_embed(kernwell_image blur_base_sources
  kernels/blur_rules.h kernels/tile_region.h kernels/samples.cl)
kernwell_embed(kernwell_image blur_fused_sources kernels/fused_separable.cl)
kernwell_embed(kernwell_image blur_rows_sources kernels/runs.cl kernels/rows.cl)
kernwell_embed(kernwell_image blur_columns_sources kernels/runs.cl kernels/columns.cl)
kernwell_embed(kernwell_image blur_doubles_sources
  kernels/blur_rules.h kernels/tile_region.h kernels/double_rules.h kernels/doubles.cl)
