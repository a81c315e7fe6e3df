// The rules for sums in either precision; compiles as C++, CUDA and OpenCL C. The includer defines
// Real, quotient() and square_root().

// What happens to a pass's sums before they are stored.
struct Epilogue {
  Real headroom;  // A power of two by which the weights were divided, so that no sum overflows.
  Real amount;
  Real scale;
  Real least;
  Real most;
  Real floor_slack;  // As in raised_for_floor().
  int combination;
  int takes_root;
  int is_integer;
  int floors;
};

// An odd filter sums these in place of samples, which makes a flat area's derivative exactly 0.
// The whole difference could overflow.
KW_FUNCTION Real half_difference(Real later, Real earlier) {
  return fma((Real)0.5F, later, (Real)-0.5F * earlier);
}

// A total that exceeds FLT_MAX only by its rounding errors stays finite.
KW_FUNCTION Real without_headroom(Real sum, struct Epilogue epilogue) {
  const Real largest = 0x1.FFFFFEp127F;
  const Real total = sum * epilogue.headroom;
  const bool is_near = fabs(sum) * (epilogue.headroom * (1 - 0x1p-16F)) <= largest;
  return is_near && fabs(total) > largest ? copysign(largest, sum) : total;
}

KW_FUNCTION Real unpremultiplied(Real colour, Real alpha) {
  return alpha != 0 ? quotient(colour, alpha) : 0;
}

KW_FUNCTION bool reads_partial(struct Epilogue epilogue) { return epilogue.combination >= ADD; }

KW_FUNCTION Real combined(Real sum, Real before, int combination, Real amount) {
  const Real term = combination == TAKE_SQUARE || combination == ADD_SQUARE ? sum * sum : sum;
  if (combination < ADD) return term;
  if (combination < SUBTRACT) return before + term;
  return combination == SUBTRACT ? before - term : before + (before - term) * amount;
}

// A NaN stays one in a float, and becomes 0 in an integer.
KW_FUNCTION Real clipped(Real value, struct Epilogue epilogue) {
  const Real number = epilogue.is_integer != 0 && value != value ? 0 : value;
  const Real raised = number < epilogue.least ? epilogue.least : number;
  return raised > epilogue.most ? epilogue.most : raised;
}

KW_FUNCTION Real finished(Real sum, Real before, struct Epilogue epilogue) {
  const Real total = combined(sum, before, epilogue.combination, epilogue.amount);
  return clipped((epilogue.takes_root != 0 ? square_root(total) : total) * epilogue.scale,
                 epilogue);
}

// Of a clipped value. For floats, nearest_level() and floor_level() give the same more quickly.
KW_FUNCTION Real whole_number(Real value, struct Epilogue epilogue) {
  const Real floored = floor(value + fabs(value) * epilogue.floor_slack);
  return epilogue.floors != 0 ? (floored < epilogue.most ? floored : epilogue.most) : rint(value);
}
