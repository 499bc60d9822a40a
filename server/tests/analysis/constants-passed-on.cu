// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A constant stays one when it is passed on, unless the function that is really called changes it.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Walker {
  __device__ void walk(bool verbose) {
    if (verbose) TOO_NEW;
  }
  __device__ void look(const bool& verbose) {}
  __device__ void operator()(bool verbose) {}
  __device__ void pick(bool& verbose) { verbose = threadIdx.x; }
  __device__ bool& same(bool& verbose) { return verbose; }
};
template <class T> __device__ void ignore(T&& value) {}
template <class... T> __device__ void pick_all(T&... all) { ((all = threadIdx.x), ...); }

template <class T> __device__ void kept(T* walker, bool verbose) {
  walker->walk(verbose);
  walker->look(verbose);
  (*walker)(verbose);
  ignore(verbose);
  if (verbose) TOO_NEW;
}

__device__ inline void doubled(int n) {
  n = n * 2;
  if (n > 3) TOO_NEW; //~ ptx-needs-newer-arch info
}

__global__ void k(Walker* walker) {
  kept(walker, false);
  doubled(1);
  bool walked = false, picked = false, returned = false, first = false, second = false;
  walker->walk(walked);
  if (walked) TOO_NEW;
  walker->pick(picked);
  if (picked) TOO_NEW; //~ ptx-needs-newer-arch warning
  walker->same(returned) = threadIdx.x;
  if (returned) TOO_NEW; //~ ptx-needs-newer-arch warning
  pick_all(first, second);
  if (second) TOO_NEW; //~ ptx-needs-newer-arch warning
}

struct Scaler {
  __device__ float at(int i) const { return i; }
};
__global__ void unrolled(const float* in, float* out, Scaler scaler) {
  float sum = 0;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; ++i) sum = sum * in[i] + scaler.at(i);
  *out = sum;
}
