// flags: -cubin -rdc=true -arch=sm_80
template <int N> __device__ __noinline__ void relax(double* p, int n) {
  double v[N];
#pragma unroll 4
  for (int i = 0; i < N; ++i) v[i] = p[i];
  for (int r = 0; r < n; ++r) {
#pragma unroll 4
    for (int i = 0; i < N; ++i) v[i] = v[i] * v[(i + 7) % N] + 1.0;
  }
#pragma unroll 4
  for (int i = 0; i < N; ++i) p[i] = v[i];
}

__global__ void clear(double* p) { p[threadIdx.x] = 0; }

__global__ void __launch_bounds__(1024, 1) dispatch(double* p, int n) {
  relax<48>(p + threadIdx.x * 48, n); 
}
