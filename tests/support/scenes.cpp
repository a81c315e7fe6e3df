#include "support/scenes.hpp"

#include <fmt/format.h>

#include <kernwell/error.hpp>
#include <numbers>
#include <sstream>

#include "image/image_file.hpp"

namespace kernwell::test {

using nlohmann::json;

std::size_t Gltf::add(const std::string& list, const std::string& text) {
  document[list].push_back(json::parse(text));
  return document[list].size() - 1;
}

std::size_t Gltf::view(std::string_view bytes) {
  const std::size_t start = binary_.size();
  binary_.append(bytes).append(-bytes.size() % 4, 0);
  return add("bufferViews",
             fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}}})", start, bytes.size()));
}

std::size_t Gltf::accessor(const std::vector<float>& values, unsigned width) {
  const std::size_t own = view({reinterpret_cast<const char*>(values.data()), 4 * values.size()});
  const std::string type =
      width == 1 ? "SCALAR" : (width == 16 ? "MAT4" : fmt::format("VEC{}", width));
  return add("accessors",
             fmt::format(R"({{"bufferView":{},"componentType":5126,"count":{},"type":"{}"}})", own,
                         values.size() / width, type));
}

std::size_t Gltf::texture(unsigned width, const std::vector<std::uint8_t>& bytes,
                          const std::string& sampler) {
  image::Image pixels(width, bytes.size() / 4 / width, 4, SampleType::uint8);
  std::ranges::copy(bytes, pixels.row(0));
  std::ostringstream png;
  image::encode_image(png, pixels, image::Format::png, 0);
  const std::size_t source = add("images", fmt::format(R"({{"bufferView":{}}})", view(png.view())));
  return add("textures",
             fmt::format(R"({{"source":{},"sampler":{}}})", source, add("samplers", sampler)));
}

std::size_t Gltf::mesh(const std::vector<float>& positions, const std::string& material) {
  return add("meshes",
             fmt::format(R"({{"primitives":[{{"attributes":{{"POSITION":{}}},"material":{}}}]}})",
                         accessor(positions, 3), add("materials", material)));
}

std::size_t Gltf::square(const std::string& material) {
  const std::size_t made = mesh({-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0}, material);
  primitive(made)["mode"] = 5;
  primitive(made)["attributes"]["TEXCOORD_0"] = accessor({0, 1, 1, 1, 0, 0, 1, 0}, 2);
  return made;
}

std::size_t Gltf::cube(const std::string& material) {
  std::vector<float> positions;
  for (const unsigned corner : {6U, 7U, 2U, 3U, 1U, 7U, 5U, 6U, 4U, 2U, 0U, 1U, 4U, 5U}) {
    for (const unsigned axis : {1U, 2U, 4U}) positions.push_back((corner & axis) != 0 ? 1 : -1);
  }
  const std::size_t made = mesh(positions, material);
  primitive(made)["mode"] = 5;
  return made;
}

std::size_t Gltf::ball(const std::string& material, unsigned rings) {
  std::vector<float> positions;
  const auto add_corner = [&](unsigned column, unsigned row) {
    const float step = std::numbers::pi_v<float> / static_cast<float>(rings);
    const float around = step * static_cast<float>(column % (2 * rings));
    const float radius = row % rings == 0 ? 0 : std::sin(step * static_cast<float>(row));
    positions.insert(positions.end(),
                     {radius * std::sin(around), std::cos(step * static_cast<float>(row)),
                      radius * std::cos(around)});
  };
  for (unsigned cell = 0; cell < 2 * rings * rings; ++cell) {
    for (const unsigned corner : {0U, 2U, 3U, 0U, 3U, 1U})
      add_corner(cell / rings + corner % 2, cell % rings + corner / 2);
  }
  const std::size_t made = mesh(positions, material);
  primitive(made)["attributes"]["NORMAL"] = accessor(positions, 3);
  return made;
}

void Gltf::place(std::size_t mesh, const std::string& node) {
  const std::size_t number = add("nodes", node);
  document["nodes"][number]["mesh"] = mesh;
}

void Gltf::lamp(const std::string& light, const std::string& node) {
  const std::size_t number = add("nodes", node);
  json& lights = document["extensions"]["KHR_lights_punctual"]["lights"];
  document["nodes"][number]["extensions"]["KHR_lights_punctual"]["light"] = lights.size();
  lights.push_back(json::parse(light));
}

void Gltf::flat_camera(double half) {
  const std::size_t camera = add(
      "cameras",
      fmt::format(R"({{"type":"orthographic","orthographic":{{"xmag":{0},"ymag":{0}}}}})", half));
  add("nodes", fmt::format(R"({{"camera":{},"translation":[0,0,5]}})", camera));
}

std::string Gltf::write(Sandbox& sandbox) const {
  json whole = document;
  if (!whole.contains("buffers"))
    whole["buffers"] = {{{"uri", "scene.bin"}, {"byteLength", binary_.size()}}};
  sandbox.write("scene.bin", binary_);
  return sandbox.write("scene.gltf", whole.dump());
}

std::string Gltf::as_glb() const {
  const auto word = [](std::size_t value) {
    return std::string(reinterpret_cast<const char*>(&value), 4);
  };
  json whole = document;
  whole["buffers"] = {{{"byteLength", binary_.size()}}};
  std::string text = whole.dump();
  text.append(-text.size() % 4, ' ');
  const std::string chunks =
      word(text.size()) + "JSON" + text + word(binary_.size()) + "BIN" + '\0' + binary_;
  return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

std::string matte(const std::string& colour, const std::string& more) {
  json material = json::parse(fmt::format(
      R"({{"pbrMetallicRoughness":{{"baseColorFactor":[{},1],"metallicFactor":0}},
          "extensions":{{"KHR_materials_specular":{{"specularFactor":0}}}}}})",
      colour));
  material.merge_patch(json::parse(R"({"name":"matte")" + more + "}"));
  return material.dump();
}

std::string emissive(const std::string& colour) {
  return matte("0,0,0", R"(,"doubleSided":true,"emissiveFactor":[)" + colour + "]");
}

Gltf scene_with_everything() {
  Gltf gltf;
  gltf.flat_camera(2);
  gltf.texture(2, {250, 90, 200, 255, 90, 160, 230, 60, 128, 128, 255, 160, 200, 200, 220, 255});
  const std::size_t wall = gltf.square(R"({"normalTexture":{"index":0},"pbrMetallicRoughness":
      {"baseColorTexture":{"index":0},"metallicRoughnessTexture":{"index":0},"metallicFactor":0.5},
      "extensions":{"KHR_materials_clearcoat":{"clearcoatFactor":1,"clearcoatRoughnessFactor":0.3},
      "KHR_materials_sheen":{"sheenColorFactor":[0.5,0.2,0.1],"sheenRoughnessFactor":0.5},
      "KHR_materials_anisotropy":{"anisotropyStrength":0.24,"anisotropyTexture":{"index":0}},
      "KHR_materials_iridescence":{"iridescenceFactor":0.6,"iridescenceIor":1.8}}})");
  gltf.primitive(wall)["attributes"]["COLOR_0"] =
      gltf.accessor({1, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 0}, 3);
  gltf.place(wall, R"({"scale":[1.8,1.8,1],"translation":[0,0,-1]})");
  const std::size_t glass =
      gltf.ball(R"({"pbrMetallicRoughness":{"metallicFactor":0,"roughnessFactor":0.3},
      "extensions":{"KHR_materials_transmission":{"transmissionFactor":1},"KHR_materials_volume":
      {"thicknessFactor":1,"attenuationColor":[0.5,0.9,0.7],"attenuationDistance":1}}})",
                4);
  gltf.place(glass, R"({"scale":[0.7,0.5,0.5],"translation":[-1,1,0]})");
  gltf.place(glass, R"({"scale":[-0.5,0.7,0.5],"translation":[1,1,0],"rotation":[0,0.6,0,0.8]})");
  gltf.place(gltf.square(R"({"alphaMode":"BLEND","pbrMetallicRoughness":{"metallicFactor":0,
      "baseColorTexture":{"index":0}},"extensions":{"KHR_materials_transmission":{"transmissionFactor":0.5}}})"),
             R"({"scale":[1,0.5,1],"translation":[0,-1,0.5]})");
  gltf.place(gltf.square(emissive("3,2,1")), R"({"scale":[0.3,0.3,1]})");
  // A PGM image of 16 bits.
  gltf.add("images", R"({"uri":"data:;base64,UDIgMiAxIDY1NTM1IDIwMDAwIDUwMDAwCg=="})");
  gltf.add("textures", R"({"source":1})");
  gltf.place(gltf.square(R"({"pbrMetallicRoughness":{"baseColorTexture":{"index":1}},
      "extensions":{"KHR_materials_unlit":{}}})"),
             R"({"scale":[0.3,0.3,1],"translation":[1.2,-0.2,0]})");
  gltf.lamp(R"({"type":"spot","intensity":9})", R"({"translation":[0,0,3]})");
  gltf.lamp(R"({"type":"directional"})", R"({"rotation":[0.2,0,0,0.98]})");
  return gltf;
}

Rgb mean_of(const std::vector<float>& image) {
  std::array<double, 3> sums{};
  for (std::size_t i = 0; i < image.size(); ++i)
    sums[i % 3] += 3.0 * image[i] / static_cast<double>(image.size());
  return {static_cast<float>(sums[0]), static_cast<float>(sums[1]), static_cast<float>(sums[2])};
}

Rgb pixel_of(const std::vector<float>& image, std::size_t number) {
  return {image.at(3 * number), image.at(3 * number + 1), image.at(3 * number + 2)};
}

testing::Matcher<Rgb> is_near(const Rgb& colour, float allowance) {
  return testing::Pointwise(testing::FloatNear(allowance), colour);
}

Picture SceneTest::render_file(const std::string& path) {
  const Monitor monitor{.log = [&](LogLevel, std::string_view line) { warnings.append(line); }};
  return Scene(path, reading, 0, monitor).render(options, {.selector = "cpu"});
}

std::string SceneTest::refusal_of(const std::string& path) try {
  return fmt::format("read {} triangles", Scene(path).triangles());
} catch (const FileError& error) {
  return error.what();
}

}  // namespace kernwell::test
