// The type of the sums, for sum_rules.h. The host defines IN_DOUBLES.

#if IN_DOUBLES

typedef double Real;

KW_FUNCTION Real quotient(Real dividend, Real divisor) { return dividend / divisor; }
KW_FUNCTION Real square_root(Real value) { return sqrt(value); }

#else

typedef float Real;

KW_FUNCTION Real quotient(Real dividend, Real divisor) { return strict_divide(dividend, divisor); }
KW_FUNCTION Real square_root(Real value) { return strict_sqrt(value); }

#endif
