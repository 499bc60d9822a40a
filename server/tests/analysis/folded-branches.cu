// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Branches that constants rule out, by way of loops, variables, constructors and lambdas.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <limits>

__global__ void endless(int* p) {
  do { if (*p++) return; } while (1);
  TOO_NEW;
}
__global__ void endless_around_a_break(int* p) {
  while (true) { if (*p) return; for (;;) { if (*++p) break; } }
  TOO_NEW;
}
template <int N, bool Bias> __global__ void reduce(float* in) {
  for (int s = N / 2; s > 0; s >>= 1) {
    if (s > 32) TOO_NEW;
    if (s == 4) TOO_NEW; //~ ptx-needs-newer-arch warning
  }
  float* bias = nullptr;
  if (Bias) bias = in;
  if (bias) TOO_NEW;
  bool wide = false;
  if (N > 8) wide = *in > 0;
  if (wide) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (std::numeric_limits<float>::digits > 30) TOO_NEW;
}
template __global__ void reduce<32, false>(float*);

__device__ inline void scale(float alpha, float beta) {
  if (alpha == 1) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (beta != 0.f) TOO_NEW;
}
struct Guard {
  __device__ Guard(bool on) {
    if (on) TOO_NEW;
    else TOO_NEW; //~ ptx-needs-newer-arch warning
  }
};
struct Quiet : Guard { __device__ Quiet() : Guard(false) {} };
struct Setter { __device__ Setter(bool& flag) { flag = true; } };
__global__ void arguments() {
  scale(1.f, 0);
  Guard guard(false);
  Quiet quiet;
  bool flag = false;
  Setter setter(flag);
  if (flag) TOO_NEW; //~ ptx-needs-newer-arch warning
}

template <bool First, class A, class B> __device__ void either(A a, B b) { if constexpr (First) a(); else b(); }
template <int N, class F> __device__ void repeat(F f) { for (int i = 0; i < N; ++i) f(i); }
__global__ void lambdas() {
  either<false>(
      [] { TOO_NEW; },
      [] { TOO_NEW; }); //~ ptx-needs-newer-arch warning
  repeat<0>([](int) { TOO_NEW; });
  repeat<2>([](int) { TOO_NEW; }); //~ ptx-needs-newer-arch warning
  auto always = [](bool on) { if (on) TOO_NEW; };
  always(false);
  auto sometimes = [](bool on) { if (on) TOO_NEW; }; //~ ptx-needs-newer-arch warning
  sometimes(false);
  sometimes(true);
}
