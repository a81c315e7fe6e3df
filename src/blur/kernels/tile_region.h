// What the host tells the kernels; compiles as C++, CUDA and OpenCL C. Offsets are in samples.

// A pack is four adjacent samples, which are loaded and stored together where alignment allows.
enum { PACK_SAMPLES = 4 };

// The result's top left pixel lies over the source's pixel (left, top). Several images follow each
// other without a gap. The partial sums of earlier terms are laid out as the result is.
struct TileRegion {
  ulong source_first;
  ulong source_stride;
  ulong result_first;
  ulong result_stride;
  ulong partial_first;
  struct Axis x;
  struct Axis y;
  int left;
  int top;
  int width;
  int height;
  int images;
  int unused;  // Rusticl 22.3 would leave padding here out of an argument's size.
};

// How the kernel for one axis orders its work-items: a tile is `runs` runs of each of `lines`
// adjacent lines, so that its work-items find each other's values in the cache.
struct LineTiles {
  uint lines;
  uint runs;
  uint across;  // How many tiles cover an image.
  uint down;
};

// For the fused kernel. A work-item whose first sample is in [inner_first, inner_end) reads aligned
// vectors of the source. The others read a copy of the rows' ends that includes the border.
struct Margins {
  int inner_first;
  int inner_end;
  int skipped;  // How many samples in the middle of each row the copy leaves out.
  int stride;
};

// A work-item of copy_margins() copies one sample from each of so many rows.
enum { MARGIN_ROWS = 8 };

enum { MAX_FUSED_RADIUS = 16 };

// The weights from the centre outwards. Passed as a kernel argument, they take no registers.
struct FusedWeights {
  float x[MAX_FUSED_RADIUS + 1];  // NOLINT(modernize-avoid-c-arrays)
  float y[MAX_FUSED_RADIUS + 1];  // NOLINT(modernize-avoid-c-arrays)
};
