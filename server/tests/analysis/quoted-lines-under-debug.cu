// check: --cuda 12.8 -- -cubin -arch=sm_80 -src-in-ptx -G
// Which lines yield code, and so are quoted in the PTX with the two above them.


// Angle in °
__device__ __forceinline__ float forced(float angle)
{
  return angle + 90;
}

// Angle in °
inline __device__ float plain(float angle) //~ non-ascii-in-ptx warning
{
  return angle + 90;
}

__global__ void constant(float* v) {
  float old = forced(*v) + plain(v[1]);


  // A tile is 8 × 8
  constexpr int edge = 8;

  *v = old * edge;
}

__global__ void folded(int* v) {
  int old = *v;


  // Step in µm
  int step = 3; //~ non-ascii-in-ptx warning

  *v = old + step;
}

__global__ void computed(int* v) {
  int old = *v;


  // Step in µm
  int step = old * v[1]; //~ non-ascii-in-ptx warning

  *v = step;
}

struct Digit {
  int value;
  // 0 ≤ value < 10
  __device__ __forceinline__ explicit Digit(int n) : value(n % 10) {} //~ non-ascii-in-ptx warning
};


__global__ void constructed(int* v) { *v = Digit(*v).value; }
