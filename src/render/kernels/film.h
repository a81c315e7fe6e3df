// The camera, and the pixels that it fills.

enum { BAND_ROWS = 4 };
enum { COST_CLASSES = 4 };  // Of pixels: see pixel_queue.cl.

typedef struct CameraParams {
  Xyz eye, forward;
  Xyz right, down;    // From the middle of the picture to its edges, at a distance of 1.
  float znear, zfar;  // The camera sees what lies between these depths.
  uint is_orthographic;
  uint width, height, seed, max_bounces;
} CameraParams;

// The work of one launch: a stretch of the list of pixels to render, and a range of samples.
typedef struct Batch {
  uint first_pixel, pixel_count, first_sample, end_sample;
} Batch;

// A pixel's sums over its samples.
typedef struct __attribute__((aligned(16))) Sums {
  Xyz colour;
  uint rays;
} Sums;

// Sums of the first hit's albedo and normal, which guide a denoiser, and of the coverage.
typedef struct GuideSums {
  Xyz albedo, normal;
  float alpha;
} GuideSums;

typedef struct Pixel {
  uint x, y;
} Pixel;

// Pixels are numbered down the columns of a band of rows, to keep neighbouring rays coherent.
KW_FUNCTION Pixel pixel_at(uint index, uint width, uint height) {
  const uint top = index / (width * BAND_ROWS) * BAND_ROWS;
  const uint rows = min(height - top, (uint)BAND_ROWS);
  const uint within = index - top * width;
  const Pixel pixel = {within / rows, top + within % rows};
  return pixel;
}
