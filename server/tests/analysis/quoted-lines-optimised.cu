// check: --cuda 12.8 -- -cubin -arch=sm_80 -src-in-ptx -lineinfo
// The optimiser leaves no code for some lines, so the text above them is not quoted in the PTX.

// Angle in °
inline __device__ int turn(int angle)
{
  return angle + 90;
}

__global__ void folded(int* v) {
  int old = turn(*v);


  // Step in µm
  int step = 3;

#pragma unroll
  for (int row = 0; row < 2; row++)  // 2 × 2 cells
  {
#pragma unroll
    for (int column = 0; column < 2; column++) v[2 * row + column] = old + step;
  }
}

__global__ void computed(int* v) {
  // Area in µm²
  int area = *v * v[1]; //~ non-ascii-in-ptx warning

  *v = area;
}

// Length in µm
__device__ int recursive(int n) //~ non-ascii-in-ptx warning
{
  return n < 2 ? n : recursive(n - 1) * recursive(n - 2) + 1;
}

__global__ void calls_it(int* v) { *v = recursive(*v); }
