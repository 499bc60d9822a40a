// check: --cuda 12.8 -- -cubin -arch=sm_80
__global__ void indexed(int* out, int seed) {
  int counts[40000] = {1, seed}; //~ large-local-array-partial-initializer warning
  *out = counts[out[1]];
}
__global__ void taken_apart(int* out, int seed) {
  int counts[40000] = {1, seed};
  *out = counts[0] + counts[1];
}
__global__ void no_constant(int* out, int seed) {
  int counts[40000] = {0, seed};
  *out = counts[out[1]];
}
