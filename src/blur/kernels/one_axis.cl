// A pass along one axis. A work-item computes a run of PLACES outputs along it, so that every value
// that it loads serves PLACES taps. It takes what the other kernels do not: sums in doubles, odd
// filters, a border value and any type of sample. The host defines PLACES, the types SOURCE and
// RESULT, and the rest of what one_axis_program() lists.

typedef struct {
  Real at[PLACES];
} Run;

// One line of the source along the filter's axis.
typedef struct {
  __global const SOURCE* first;
  ulong step;
  uint to_alpha;  // From a colour to its pixel's alpha; otherwise 0.
  bool is_colour;
  Real cval;
  __global const float* linear_table;
} Line;

KW_FUNCTION Real number_in(SOURCE sample) {
  return SOURCE_IS_HALF ? float_from_half((uint)sample) : (Real)sample;
}

KW_FUNCTION Real value_of(__global const SOURCE* sample, Line line) {
  const Real value =
      DECODES_SRGB && line.is_colour ? line.linear_table[(uint)*sample] : number_in(*sample);
  return PREMULTIPLIES && line.is_colour ? value * number_in(sample[line.to_alpha]) : value;
}

KW_FUNCTION Run load_run(Line line, int place, struct Axis axis) {
  Run run;
  if (place >= 0 && place + PLACES <= axis.length) {
    __global const SOURCE* sample = line.first + (uint)place * line.step;
#pragma unroll
    for (int i = 0; i < PLACES; ++i, sample += line.step) run.at[i] = value_of(sample, line);
    return run;
  }
#pragma unroll
  for (int i = 0; i < PLACES; ++i) {
    const int pixel = pixel_at(place + i, axis);
    run.at[i] = pixel < 0 ? line.cval : value_of(line.first + (uint)pixel * line.step, line);
  }
  return run;
}

// Two consecutive runs of the source.
typedef struct {
  Run low;
  Run high;
} Window;

KW_FUNCTION Real value_in(const Window* window, int i) {
  return i < PLACES ? window->low.at[i % PLACES] : window->high.at[i % PLACES];
}

// Adds `count` taps, or PLACES if that is fewer. Only an odd filter reads `later`, downwards.
KW_FUNCTION void add_taps(Run* sums, const Window* earlier, const Window* later,
                          __global const Real* weights, int count) {
#pragma unroll
  for (int tap = 0; tap < PLACES; ++tap) {
    if (tap >= count) continue;
#pragma unroll
    for (int i = 0; i < PLACES; ++i) {
      Real value = value_in(earlier, i + tap);
      if (IS_ODD) value = half_difference(value_in(later, PLACES + i - tap), value);
      sums->at[i] = fma(weights[tap], value, sums->at[i]);
    }
  }
}

// One block of taps. The first reads `low`, and if the filter is odd `high` too.
KW_FUNCTION Run sum_block(Line line, int low, int high, struct Axis axis,
                          __global const Real* weights, int taps) {
  Run sums = {{0}};
  Window earlier = {sums, load_run(line, low, axis)};
  Window later = {IS_ODD ? load_run(line, high, axis) : sums, sums};
#pragma unroll 1
  for (int tap = 0; tap < taps; tap += PLACES) {
    earlier.low = earlier.high;
    later.high = later.low;
    if (taps - tap > 1) {
      earlier.high = load_run(line, low + tap + PLACES, axis);
      if (IS_ODD) later.low = load_run(line, high - tap - PLACES, axis);
    }
    if (taps - tap >= PLACES)
      add_taps(&sums, &earlier, &later, weights + tap, PLACES);
    else
      add_taps(&sums, &earlier, &later, weights + tap, taps - tap);
  }
  return sums;
}

KW_FUNCTION Run sum_line(Line line, int first, struct Axis axis, __global const Real* weights,
                         struct Epilogue epilogue) {
  const int taps = IS_ODD ? axis.radius + 1 : 2 * axis.radius + 1;
  Run totals = {{0}};
#pragma unroll 1
  for (int tap = 0; tap < taps; tap += TAP_BLOCK) {
    const Run sums = sum_block(line, first - axis.radius + tap, first + axis.radius - tap, axis,
                               weights + tap, min(taps - tap, (int)TAP_BLOCK));
#pragma unroll
    for (int i = 0; i < PLACES; ++i) totals.at[i] += sums.at[i];
  }
#pragma unroll
  for (int i = 0; i < PLACES; ++i) {
    if (HAS_HEADROOM) totals.at[i] = without_headroom(totals.at[i], epilogue);
  }
  return totals;
}

KW_FUNCTION RESULT result_of(Real value, bool is_colour, struct Epilogue epilogue,
                             __global const float* linear_table) {
  if (ENCODES_SRGB && is_colour) return (RESULT)srgb_level((float)value, linear_table, RESULT_TOP);
  if (epilogue.is_integer != 0) return (RESULT)whole_number(value, epilogue);
  if (RESULT_IS_HALF) return (RESULT)half_from_float((float)value);
#if IN_DOUBLES
  if (sizeof(RESULT) == sizeof(double)) return (RESULT)canonical_double(value);
#endif
  return (RESULT)as_float(canonical_bits((float)value));
}

KW_KERNEL void filter_one_axis(__global const SOURCE* source, struct TileRegion region,
                               struct LineTiles tiles, __global const Real* weights, Real cval,
                               __global const float* linear_table, struct Epilogue given,
                               __global const Real* partial, __global RESULT* result) {
  const struct Epilogue epilogue = specialised(given);
  // A plane is a row of pixels if the axis is x, and otherwise an image. Its lines lie side by
  // side.
  const uint lines = IS_ACROSS ? CHANNELS : region.width * CHANNELS;
  const ulong tile_row = get_global_id(0) / (IS_ACROSS ? CHANNELS : tiles.lines);
  const ulong tile = tile_row / tiles.runs;
  const ulong plane = IS_ACROSS ? tile : tile / (tiles.across * tiles.down);
  if (plane >= (uint)(IS_ACROSS ? region.height : region.images)) return;
  const uint in_plane = IS_ACROSS ? 0 : (uint)(tile - plane * (tiles.across * tiles.down));
  const uint sample =
      in_plane % tiles.across * tiles.lines + (uint)(get_global_id(0) - tile_row * tiles.lines);
  const uint run = in_plane / tiles.across * tiles.runs + (uint)(tile_row - tile * tiles.runs);
  const int first = (int)run * PLACES;
  const int count = (IS_ACROSS ? region.width : region.height) - first;
  if (sample >= lines || count <= 0) return;

  const ulong source_row = IS_ACROSS ? region.top + plane : plane * (uint)region.y.length;
  const uint to_alpha = HAS_ALPHA ? CHANNELS - 1 - sample % CHANNELS : 0;
  Line line = {source + region.source_first + source_row * region.source_stride + sample +
                   (IS_ACROSS ? 0 : region.left * CHANNELS),
               IS_ACROSS ? CHANNELS : region.source_stride,
               to_alpha,
               !HAS_ALPHA || to_alpha != 0,
               cval,
               linear_table};
  const bool is_colour = line.is_colour;
  const int centre = first + (IS_ACROSS ? region.left : region.top);
  const struct Axis axis = IS_ACROSS ? region.x : region.y;
  Run values = sum_line(line, centre, axis, weights, epilogue);
  if (UNPREMULTIPLIES && is_colour) {
    line.first += to_alpha;
    line.is_colour = false;
    const Run alphas = sum_line(line, centre, axis, weights, epilogue);
#pragma unroll
    for (int i = 0; i < PLACES; ++i) values.at[i] = unpremultiplied(values.at[i], alphas.at[i]);
  }

  const ulong step = IS_ACROSS ? CHANNELS : region.result_stride;
  const ulong result_row = IS_ACROSS ? plane : plane * (uint)region.height;
  const ulong place = result_row * region.result_stride + (uint)first * step + sample;
  // All are loaded before the first store, which may be to the same array.
  Run before;
#pragma unroll
  for (int i = 0; i < PLACES; ++i) {
    const bool is_read = HAS_EPILOGUE && reads_partial(epilogue) && i < count;
    before.at[i] = is_read ? partial[region.partial_first + place + i * step] : 0;
  }
#pragma unroll
  for (int i = 0; i < PLACES; ++i) {
    Real value = values.at[i];
    if (HAS_EPILOGUE || RESULT_IS_INTEGER) value = finished(value, before.at[i], epilogue);
    if (i < count)
      result[region.result_first + place + i * step] =
          result_of(value, is_colour, epilogue, linear_table);
  }
}
