kernwell_add_library(image
  engine.cpp filter.cpp gaussian_blur.cpp gaussian_filter.cpp options.cpp plan.cpp schedule.cpp
  verification.cpp
  cpu/blur.cpp cpu/samples.cpp
  device/backend.cpp device/check.cpp device/device_filter.cpp device/fused_separable.cpp
  device/one_axis.cpp device/tiles.cpp device/two_pass_separable.cpp)
# Lets loops with a conditional division or a square root become vector code. It changes no result.
set_source_files_properties(cpu/samples.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno")
target_link_libraries(kernwell_image PUBLIC kernwell_runtime)
kernwell_embed(kernwell_image blur_base_sources
  kernels/blur_rules.h kernels/tile_region.h kernels/real.cl kernels/sum_rules.h
  kernels/epilogue.cl)
kernwell_embed(kernwell_image blur_packs_sources kernels/samples.cl kernels/sink.cl)
kernwell_embed(kernwell_image blur_fused_sources kernels/margins.cl kernels/fused_separable.cl)
kernwell_embed(kernwell_image blur_rows_sources kernels/runs.cl kernels/rows.cl)
kernwell_embed(kernwell_image blur_columns_sources kernels/runs.cl kernels/columns.cl)
kernwell_embed(kernwell_image blur_doubles_sources kernels/double_rules.h)
kernwell_embed(kernwell_image blur_one_axis_sources kernels/one_axis.cl)
