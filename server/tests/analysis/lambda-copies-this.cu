// check: --cuda 12.8 -- -cubin -arch=sm_60 --extended-lambda -std=c++17
// `*this` copies the whole object, not only the members that the body names.
template <class F> __global__ void each(F f) { f(threadIdx.x); } //~ kernel-parameter-overflow error
struct Solver {
  float weights[2000];
  float* out;
  __device__ void step(int i) const { out[i] = weights[i]; }
  void run() { each<<<1, 32>>>([*this] __device__(int i) { step(i); }); }
};
void solve(Solver& solver) { solver.run(); }
