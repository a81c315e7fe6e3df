// A scene as the host prepares it and the kernels read it.

#define NONE 0xFFFFFFFFU
#define FAR_AWAY 1e30F

// Optional features. A device's kernels are compiled for the set that a scene uses.
enum {
  INSTANCES = 1 << 0,
  SMOOTH_SHADING = 1 << 1,
  VERTEX_COLOURS = 1 << 2,
  TEXTURES = 1 << 3,
  NORMAL_MAPS = 1 << 4,
  TRANSPARENCY = 1 << 5,
  GLOSS = 1 << 6,
  COATS = 1 << 7,
  SHEEN = 1 << 8,
  THIN_GLASS = 1 << 9,
  SOLID_GLASS = 1 << 10,
  EMITTERS = 1 << 11,
  LOCAL_LAMPS = 1 << 12,
  ENVIRONMENT_MAP = 1 << 13,
  GUIDES = 1 << 14,
  CUTAWAY = 1 << 15,
  UNLIT = 1 << 16,
  ANISOTROPY = 1 << 17,
  THIN_FILMS = 1 << 18,
  DEEP_TEXTURES = 1 << 19,
  GROUND = 1 << 20,
  CLEAR_BACKDROP = 1 << 21,
  CLAMPING = 1 << 22,
  DISTANT_LAMPS = 1 << 23,
  LAMPS = LOCAL_LAMPS | DISTANT_LAMPS,
  LIGHT_KINDS = ENVIRONMENT_MAP | LAMPS | EMITTERS,
  ALL_FEATURES = (1 << 24) - 1
};

// Flags of a primitive. Those up to IS_UNLIT are copied from its material.
enum {
  CULLS_BACK_FACE = 1 << 0,
  EMITS_FROM_BACK = 1 << 1,
  IS_MASKED = 1 << 2,
  IS_BLENDED = 1 << 3,
  IS_SOLID = 1 << 4,
  IS_THIN = 1 << 5,
  IS_UNLIT = 1 << 6,
  HAS_NORMALS = 1 << 7,
  HAS_TANGENTS = 1 << 8,
  IS_INSTANCE = 1 << 9,
  IS_CUT_AWAY = 1 << 10  // Only the camera's own rays can hit it.
};

enum { SLOTS = 8, MAX_LEAF_PRIMITIVES = 4, PLANE_FILL = 0x47 };

// Lengthens a ray's way through a box. That covers the rounding in the slab test and in the
// triangle test, so that no ray slips between two boxes.
#define SLAB_SLACK (1 + 1e-6F)

// A compressed 8-wide BVH node. The children's boxes are quantized to a grid of 256 planes on each
// axis. A slot holds an inner node, a leaf of a few primitives, or nothing.
typedef struct __attribute__((aligned(16))) BvhNode {
  Xyz origin;
  uint strides_xy;  // The grid's spacing in x and y, each as a float's upper 16 bits.
  // The lowest byte has a bit for each slot that holds a node. The next is PLANE_FILL.
  uint stride_z_and_nodes;
  uint first_node;
  uint first_primitive;
  uint primitives;  // Four bits for each slot, one for each primitive of its leaf.
  // A byte for each slot: the even slots in the lower word, and the odd ones in the upper.
  ulong low_x, low_y, low_z, high_x, high_y, high_z;
} BvhNode;

// A triangle, anticlockwise from its front, or a stand-in for an instance.
typedef struct __attribute__((aligned(16))) Primitive {
  Xyz xs;  // Of the three corners.
  uint flags;
  Xyz ys;
  uint material;
  Xyz zs;
  uint instance;  // For a triangle that is in no instance: its object.
} Primitive;

typedef struct Affine {
  Xyz x, y, z, origin;
} Affine;

typedef struct Instance {
  Affine to_world, to_mesh;
  float handedness;
  uint root;
} Instance;

typedef struct Uv {
  float u, v;
} Uv;

enum { REPEAT, CLAMP, MIRROR };

// A texture as a material uses it. A texel is R, G, B and A from its lowest byte up. In a deep
// texture, those are the upper bytes of 16 bits, and a second word has the lower ones.
typedef struct TextureMap {
  uint first_texel;
  int width, height;
  uint wrap_u, wrap_v, is_nearest, is_deep, uv_set;
  Uv along_u, along_v, offset;
} TextureMap;

enum {
  BASE_MAP,
  ALPHA_MAP,
  EMISSION_MAP,
  METAL_MAP,
  ROUGHNESS_MAP,
  NORMAL_MAP,
  SPECULAR_MAP,
  SPECULAR_COLOUR_MAP,
  TRANSMISSION_MAP,
  COAT_MAP,
  COAT_ROUGHNESS_MAP,
  COAT_NORMAL_MAP,
  SHEEN_MAP,
  SHEEN_ROUGHNESS_MAP,
  ANISOTROPY_MAP,
  FILM_MAP,
  FILM_THICKNESS_MAP,
  MAP_KINDS
};

// The parameters are glTF's.
typedef struct Material {
  Xyz base, emission, specular_colour, sheen, absorption;
  float alpha, alpha_cutoff, metal, roughness, normal_scale, ior, specular, transmission;
  float coat, coat_roughness, coat_normal_scale, sheen_roughness;
  float anisotropy;
  Uv anisotropy_turn;                                  // A cosine and a sine.
  float film, film_ior, thinnest_film, thickest_film;  // Iridescence; in nanometres.
  float brightness;                                    // Mean emission.
  uint flags;
  uint own_table;        // Its offset in own_albedos, or NONE.
  uint maps[MAP_KINDS];  // NOLINT(*-avoid-c-arrays)
} Material;

// A point, spot or directional light.
typedef struct Lamp {
  Xyz position, direction, intensity;
  float cone_scale, cone_offset, range;
  uint is_distant;
} Lamp;

#define IS_LIGHT 0x80000000U

// A node of a light tree, which stands for the lights below it.
typedef struct __attribute__((aligned(16))) LightNode {
  Xyz centre;  // The mean of their places, weighted by intensity.
  float radius;
  Xyz axis;         // Of a cone around emitters' normals, or around all rays of lamps.
  float cos_cone;   // The cosine of its half angle.
  float intensity;  // As a fraction of the tree's.
  float variance;   // The mean squared distance from the centre.
  uint below;       // The first of two children, or IS_LIGHT plus a primitive's or lamp's index.
  uint parent;      // NONE for a root.
} LightNode;

// Tables::albedos holds directional albedos by view angle and roughness: of GGX for Schlick's f0
// term (x) and f90 term (y), and of sheen (z).
enum { TABLE_SIDE = 32, SRGB_LEVELS = 256, FILM_WAVES = 24 };
// Anisotropic gloss has such a table for each of several strengths, and in each for several angles
// between the view and the tangent.
enum { TABLE_STRENGTHS = 9, TABLE_AZIMUTHS = 7 };

// Waves per nanometre, evenly spread over visible light.
KW_FUNCTION float wave_number(uint wave) {
  return 1.0F / 700 + (1.0F / 400 - 1.0F / 700) / (float)FILM_WAVES * ((float)wave + 0.5F);
}

typedef struct Tables {
  Xyz albedos[TABLE_SIDE * TABLE_SIDE];  // NOLINT(*-avoid-c-arrays)
  float from_srgb[SRGB_LEVELS];          // NOLINT(*-avoid-c-arrays)
  // Each wave's linear sRGB. They add up to white.
  Xyz wave_colours[FILM_WAVES];  // NOLINT(*-avoid-c-arrays)
} Tables;

// The numbers that go with a scene's arrays.
typedef struct SceneConstants {
  uint features, uv_sets, emitter_count;
  uint local_lamp_root, distant_lamp_root;
  float kind_chance;  // The probability of sampling each kind of light.
  Xyz sky_colour;
  int sky_width, sky_height;
  float ground_height, ground_irradiance;
  float clamp;
} SceneConstants;

typedef struct KernelScene {
  SceneConstants constants;
  __global const BvhNode* nodes;
  __global const Primitive* primitives;
  __global const Instance* instances;
  // These four have an element for each corner of each primitive; `uvs` has `uv_sets` of them.
  __global const uint* normals;
  __global const uint* tangents;
  __global const ulong* colours;
  __global const Uv* uvs;
  __global const Material* materials;
  __global const TextureMap* maps;
  __global const Lamp* lamps;
  __global const LightNode* light_nodes;
  __global const uint* emitter_leaves;
  __global const Tables* tables;
  // The albedo tables of single materials: of anisotropic gloss, or of rough glass, with x seen
  // from outside and y from inside.
  __global const Xyz* own_albedos;
  __global const uint* texels;
  __global const Xyz* sky;
  __global const float* sky_cdf;
} KernelScene;

// Where a KernelScene's arrays start in a device's two buffers, in bytes.
typedef struct KernelSceneLayout {
  ulong nodes, primitives, instances, normals, tangents, colours, uvs, materials, maps, lamps;
  ulong light_nodes, emitter_leaves, tables, own_albedos, texels, sky, sky_cdf;
  // No padding may follow, since Rusticl 22.3 leaves that out of an argument's size.
  SceneConstants constants;
} KernelSceneLayout;

KW_FUNCTION bool has(const KernelScene* scene, uint feature) {
  return (scene->constants.features & feature) != 0;
}

KW_FUNCTION Vec3 corner_a(Primitive primitive) {
  return vec3(primitive.xs.x, primitive.ys.x, primitive.zs.x);
}
KW_FUNCTION Vec3 corner_b(Primitive primitive) {
  return vec3(primitive.xs.y, primitive.ys.y, primitive.zs.y);
}
KW_FUNCTION Vec3 corner_c(Primitive primitive) {
  return vec3(primitive.xs.z, primitive.ys.z, primitive.zs.z);
}

KW_FUNCTION Vec3 transform_vector(Affine affine, Vec3 v) {
  return combined(loaded(affine.x), loaded(affine.y), loaded(affine.z), v);
}

KW_FUNCTION Vec3 transform_point(Affine affine, Vec3 point) {
  return transform_vector(affine, point) + loaded(affine.origin);
}
