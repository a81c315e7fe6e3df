// What the shared headers need from a device. records.hpp and cpu/slots.hpp have the same for the CPU.

KW_FUNCTION float multiply_add(float a, float b, float c) { return fma(a, b, c); }

// A work-item tests a node's slots one by one.
enum { SLOTS_AT_ONCE = 1 };
typedef float Slots;

// A byte becomes a float faster by lodging it in this one's digits than by a conversion.
#define PLANE_BIAS 32768.0F

KW_FUNCTION Slots plane_distances(ulong planes, uint slot, float stride, float start) {
  const uint word = (uint)(planes >> slot % 2 * 32);
  return fma(as_float(pick_bytes(word, as_uint(PLANE_BIAS), 0x7604 | slot / 2 << 4)), stride, start);
}

KW_FUNCTION Slots in_all_slots(float value) { return value; }
KW_FUNCTION Slots later(Slots a, Slots b) { return fmax(a, b); }
KW_FUNCTION Slots earlier(Slots a, Slots b) { return fmin(a, b); }
KW_FUNCTION uint bits_where_ordered(Slots a, Slots b) { return a <= b; }
