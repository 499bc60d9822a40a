// flags: -cubin -arch=sm_80
// cuda: 12.9
template <int Words> __device__ void multiply(unsigned* product, const unsigned* a, const unsigned* b) {
  unsigned low[Words] = {};
#pragma unroll //~ here
  for (int i = 0; i < Words; i++) {
    unsigned long long high = 0;
#pragma unroll
    for (int j = 0; j < Words; j++) {
      unsigned long long t = (unsigned long long)a[i] * b[j] + low[j] + high;
      low[j] = (unsigned)t;
      high = t >> 32;
    }
  }
#pragma unroll
  for (int j = 0; j < Words; j++) product[j] = low[j];
}

__global__ void square(unsigned* out, const unsigned* a, const unsigned* b) { multiply<4096 / 32>(out, a, b); }
