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

struct Out { int& to; };
struct Converted { int& to; __device__ Converted(int& to) : to(to) {} };
struct Cursor {
  const char* text;
  __device__ void next(const char*& p) { p = text; }
  __device__ void fill(Out out) { out.to = threadIdx.x; }
  __device__ void lend(int& n) { fill({n}); }
  __device__ void convert(Converted out) { out.to = threadIdx.x; }
  virtual __device__ void skip(int& i) { i += threadIdx.x; }
};
template <class... T> __device__ void trace(T&&... all) {}
struct Flag { bool on; __device__ Flag() : on(false) { threadIdx.x && (this->on = true); } };

__global__ void escapes(Cursor* cursor, int (*by_value)(int)) {
  const char* p = nullptr;
  cursor->next(p);
  if (p) TOO_NEW; //~ ptx-needs-newer-arch warning
  int lent = 0, converted = 0, traced = 0;
  cursor->lend(lent);
  if (lent) TOO_NEW; //~ ptx-needs-newer-arch warning
  cursor->convert(converted);
  if (converted) TOO_NEW; //~ ptx-needs-newer-arch warning
  trace(p, traced);
  by_value(traced);
  if (traced) TOO_NEW;
  for (int i = 0; i < 4; ++i) {
    cursor->skip(i);
    if (i > 8) TOO_NEW; //~ ptx-needs-newer-arch warning
  }
  Flag flag;
  if (flag.on) TOO_NEW; //~ ptx-needs-newer-arch warning
}
