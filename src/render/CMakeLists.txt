kernwell_add_library(render
  adaptive.cpp denoise.cpp labels.cpp preview.cpp render_loop.cpp renderer.cpp
  scene.cpp scheduler.cpp tone_mapping.cpp work_queue.cpp
  bvh/binary_bvh.cpp bvh/bvh.cpp
  cpu/backend.cpp
  device/backend.cpp device/check.cpp
  io/decoding.cpp io/gltf.cpp io/gltf_animation.cpp io/gltf_compression.cpp
  io/gltf_file.cpp io/gltf_materials.cpp io/gltf_meshes.cpp io/json_field.cpp io/mtl.cpp
  io/obj.cpp io/polygon.cpp io/scene_file.cpp io/scene_files.cpp io/statements.cpp io/textures.cpp
  scene/albedo_tables.cpp scene/camera.cpp scene/environment_map.cpp scene/geometry.cpp
  scene/light_tree.cpp scene/model.cpp scene/origin.cpp scene/points_and_lines.cpp scene/scene_data.cpp)
# What is inlined into the hot loops must not depend on their neighbours in a batch.
set_source_files_properties(cpu/backend.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# A square root is then one instruction.
target_compile_options(kernwell_render PRIVATE -fno-math-errno)
target_link_libraries(kernwell_render
  PUBLIC kernwell_runtime
  PRIVATE kernwell_image_files kernwell_io kernwell_mpi $<BUILD_INTERFACE:Boost::headers>
          $<BUILD_INTERFACE:FastFloat::fast_float> $<BUILD_INTERFACE:Imath::Imath>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_subdirectory(decoder)
add_dependencies(kernwell_render kernwell-decode)

kernwell_embed(kernwell_render render_base_sources
  kernels/vectors.h kernels/records.h kernels/device.cl kernels/slab_test.cl kernels/film.h
  kernels/sampler.h kernels/textures.h kernels/microfacet.h kernels/thin_film.h kernels/bvh_traversal.h
  kernels/triangle.h kernels/trace.h kernels/surface.h kernels/bsdf.h kernels/layers.h
  kernels/environment.h kernels/light_tree.h kernels/lights.h kernels/ground.h kernels/integrator.h
  kernels/schedules.h kernels/kernel_scene.cl)
kernwell_embed(kernwell_render render_mega_sources kernels/pixel_queue.cl kernels/mega.cl)
kernwell_embed(kernwell_render render_split_sources kernels/split.cl)
