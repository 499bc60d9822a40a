// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Only the last of 320 instances are too large.
template <int Rows, int Mode> __global__ void sweep(float* data) {
  __shared__ float rows[Rows * 320]; //~ shared-memory-overflow error
  rows[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = rows[threadIdx.y] + Mode;
}
#define MODE(m) if (mode == m) sweep<Rows, m><<<1, 128>>>(data);
template <int Rows> void run(float* data, int mode) { MODE(0) MODE(1) MODE(2) MODE(3) MODE(4) MODE(5) MODE(6) MODE(7) }
#define ROW(n) case n: return run<n>(data, mode);
#define FIVE(n) ROW(n + 1) ROW(n + 2) ROW(n + 3) ROW(n + 4) ROW(n + 5)
void dispatch(float* data, int rows, int mode) {
  switch (rows) { FIVE(0) FIVE(5) FIVE(10) FIVE(15) FIVE(20) FIVE(25) FIVE(30) FIVE(35) }
}
