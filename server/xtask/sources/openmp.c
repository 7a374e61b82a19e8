// Outlined regions, reductions, tasks and loop metadata.
double dot(const double *left, const double *right, int count) {
  double total = 0;
#pragma omp parallel for simd reduction(+ : total) schedule(dynamic)
  for (int index = 0; index < count; index++) total += left[index] * right[index];
  return total;
}

void tally(int *total, int count) {
#pragma omp parallel
#pragma omp single
  for (int index = 0; index < count; index++) {
#pragma omp task firstprivate(index) depend(inout : total[0])
#pragma omp atomic
    *total += index;
  }
}
