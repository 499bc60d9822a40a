__constant__ float edges[20000];

__global__ void count(const float* values, unsigned* bins) {
  int bin = 0;
  while (values[threadIdx.x] > edges[bin]) ++bin;
  atomicAdd(bins + bin, 1);
}
