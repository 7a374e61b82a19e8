// Loops that the vectorisers rewrite; its IR is the size of a typical regression test.
void kernel_scale(float *restrict out, const float *in, float factor, int count) {
  for (int index = 0; index < count; index++) out[index] += factor * in[index];
}

int kernel_gather(const int *values, const short *places, int count) {
  int total = 0;
  for (int index = 0; index < count; index++)
    if (places[index] > 0) total += values[places[index]];
  return total;
}
