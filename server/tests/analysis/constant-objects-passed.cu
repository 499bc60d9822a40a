// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Inlining folds the members of a constant object, and a reference that only reads changes nothing.
#define TOO_NEW asm volatile("griddepcontrol.wait;")
struct Options { bool async = false; int n = 4; };
__device__ inline void by_default(Options options = {}) { if (options.async) TOO_NEW; } //~ ptx-needs-newer-arch info
__device__ inline void braced(const Options& options) { if (options.async) TOO_NEW; }
__device__ inline void named(Options options) { if (options.async) TOO_NEW; }
__device__ inline void switched_on(const Options& options) { if (options.async) TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void from_the_host(const Options& options) { if (options.async) TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void k(Options given) {
  by_default();
  braced({false, 2});
  named(Options{});
  switched_on({true});
  from_the_host(given);
}
__global__ void references(int* io, bool first) {
  int a = 0, b = 0, changed = 0;
  auto&& either = first ? a : b;
  io[0] = either;
  if (a) TOO_NEW;
  int& alias = changed;
  int& second = alias;
  second = io[1];
  if (changed) TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Pipe {
  bool async;
  __device__ Pipe() : async(false) {}
  __device__ void wait() { if (async) TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void with_method() { Pipe pipe; pipe.wait(); }

struct Counts { int v[2]; };
__device__ inline void fill(int* to, int n) { *to = n; }
template <class T> __device__ void refilled(T counts, int n) {
  fill(counts.v, n);
  if (counts.v[0] > 9) TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Cursor {
  bool done = false;
  int at;
  __device__ void step(int n) { at = n; if (at > 9) TOO_NEW; } //~ ptx-needs-newer-arch warning
};
__global__ void changed(int n) {
  constexpr Counts none{{0, 0}};
  refilled(none, n);
  Cursor cursor;
  cursor.step(n);
}

struct Copy { int mode; bool wide; int n; };
__device__ inline void by_mode(Copy copy) { if (copy.mode == 1) TOO_NEW; } //~ ptx-needs-newer-arch info
__global__ void partly_constant(int n) { by_mode(Copy{0, true, n}); }
