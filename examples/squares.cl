KW_KERNEL void squares(__global uint* values, uint count) {
  const uint i = (uint)get_global_id(0);
  if (i < count) values[i] = i * i;
}
