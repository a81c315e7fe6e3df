// A pass along one axis, with a work-item for each sample. It takes what the faster kernels do not:
// sums in doubles, odd filters, a border value and any type of sample. The host defines the types
// SOURCE and RESULT, IS_ACROSS, IS_ODD, SOURCE_IS_HALF, RESULT_IS_HALF and what base_program()
// lists.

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

KW_FUNCTION Real value_at(Line line, int pixel) {
  if (pixel < 0) return line.cval;
  __global const SOURCE* sample = line.first + (uint)pixel * line.step;
  const Real value =
      DECODES_SRGB && line.is_colour ? line.linear_table[(uint)*sample] : number_in(*sample);
  return PREMULTIPLIES && line.is_colour ? value * number_in(sample[line.to_alpha]) : value;
}

// `is_inside` is a constant wherever this is inlined, so most work-items skip the border's rule.
KW_FUNCTION Real sum_taps(Line line, int centre, struct Axis axis, __global const Real* weights,
                          bool is_inside) {
  const int taps = IS_ODD ? axis.radius + 1 : 2 * axis.radius + 1;
  Real total = 0;
  for (int first = 0; first < taps; first += TAP_BLOCK) {
    Real sum = 0;
    for (int tap = first; tap < min(taps, first + (int)TAP_BLOCK); ++tap) {
      const int earlier = centre - axis.radius + tap;
      const int later = centre + axis.radius - tap;
      Real value = value_at(line, is_inside ? earlier : pixel_at(earlier, axis));
      if (IS_ODD)
        value = half_difference(value_at(line, is_inside ? later : pixel_at(later, axis)), value);
      sum = fma(weights[tap], value, sum);
    }
    total += sum;
  }
  return total;
}

KW_FUNCTION Real sum_line(Line line, int centre, struct Axis axis, __global const Real* weights,
                          struct Epilogue epilogue) {
  const Real sum = centre >= axis.radius && centre + axis.radius < axis.length
                       ? sum_taps(line, centre, axis, weights, true)
                       : sum_taps(line, centre, axis, weights, false);
  return HAS_HEADROOM ? without_headroom(sum, epilogue) : sum;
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
                               __global const Real* weights, Real cval,
                               __global const float* linear_table, struct Epilogue epilogue,
                               __global const Real* partial, __global RESULT* result) {
  const uint pitch = region.width * CHANNELS;
  const ulong result_row = get_global_id(0) / pitch;
  if (result_row >= (ulong)region.height * region.images) return;
  const uint sample = (uint)(get_global_id(0) - result_row * pitch);
  const uint image = (uint)result_row / (uint)region.height;
  const int row = region.top + (int)((uint)result_row - image * region.height);
  const int pixel = region.left + (int)(sample / CHANNELS);
  const uint channel = sample % CHANNELS;

  source += region.source_first + (ulong)image * (uint)region.y.length * region.source_stride;
  const uint to_alpha = HAS_ALPHA ? CHANNELS - 1 - channel : 0;
  Line line = {
      source + channel + (IS_ACROSS ? row * region.source_stride : (ulong)pixel * CHANNELS),
      IS_ACROSS ? CHANNELS : region.source_stride,
      to_alpha,
      !HAS_ALPHA || to_alpha != 0,
      cval,
      linear_table};
  const bool is_colour = line.is_colour;
  const int centre = IS_ACROSS ? pixel : row;
  const struct Axis axis = IS_ACROSS ? region.x : region.y;
  Real value = sum_line(line, centre, axis, weights, epilogue);
  if (UNPREMULTIPLIES && is_colour) {
    line.first += to_alpha;
    line.is_colour = false;
    value = unpremultiplied(value, sum_line(line, centre, axis, weights, epilogue));
  }
  const ulong place = result_row * region.result_stride + sample;
  const Real before = reads_partial(epilogue) ? partial[region.partial_first + place] : 0;
  result[region.result_first + place] =
      result_of(finished(value, before, epilogue), is_colour, epilogue, linear_table);
}
