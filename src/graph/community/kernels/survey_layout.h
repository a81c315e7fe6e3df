// What the host and survey.cl share; compiles as C++ and as a kernel.

enum { ARCS_PER_SURVEYOR = 8, EXPONENT_BIAS = 1023 };

// What a matrix holds. Of its entries' kinds, the last in this list counts.
enum { ONES, WHOLE_WEIGHTS, FRACTIONS, IRREGULAR };

struct Survey {
  ulong imbalance;  // 0 for a symmetric matrix.
  ulong loops;
  ulong total_strength;
  ulong lost_ends;  // Two for each edge whose weight rounds to zero.
  uint kind;
  uint heaviest;  // Its exponent + EXPONENT_BIAS, or 0 if all values are 0.
};
