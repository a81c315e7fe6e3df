#pragma once

#include <optional>

#include "render/io/gltf_file.hpp"

namespace kernwell::render {

// Without a material. Points and lines give none.
std::optional<Mesh> read_primitive(GltfFile& file, const Field& primitive);

// Moves the vertices by the primitive's morph targets.
void morph(GltfFile& file, const Field& primitive, const Field& weights, Mesh& mesh);

// Takes out of a skin's joints, and returns, where they lie and whether they mirror. As a
// placement, that keeps the mesh's precision and its front.
Transform split_off_frame(std::vector<Transform>& joints);

// Moves the vertices by the transforms of a skin's joints.
void pose(GltfFile& file, const Field& primitive, const std::vector<Transform>& joints, Mesh& mesh);

}  // namespace kernwell::render
