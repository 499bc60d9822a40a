// check: --cuda 12.8 -- -cubin -rdc=true -arch=sm_80
// A lambda's type does not make an instance private, so ptxas cannot fit it to its kernel.
template <class F> __device__ __noinline__ void smooth(double* cells, int rounds, F weight) {
  double row[48];
#pragma unroll
  for (int k = 0; k < 48; ++k) row[k] = cells[k];
  while (rounds--) {
#pragma unroll
    for (int k = 0; k < 48; ++k) row[k] = row[k] * row[(k + 5) % 48] + weight();
  }
#pragma unroll
  for (int k = 0; k < 48; ++k) cells[k] = row[k];
}
__global__ void __launch_bounds__(1024, 1) step(double* cells, int rounds) {
  smooth(cells + threadIdx.x * 48, rounds, [] { return 1.0; }); //~ callee-over-register-limit warning
}
