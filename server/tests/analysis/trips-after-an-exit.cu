// check: --cuda 12.9 -- -arch=sm_80
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int N> __global__ void first(int* p) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i == N) TOO_NEW; //~ ptx-needs-newer-arch warning
    if (i == N + 1) TOO_NEW;
    if (i >= N) break;
    if (i == N - 1) TOO_NEW; //~ ptx-needs-newer-arch warning
    if (i == N) TOO_NEW;
    ++p[i];
  }
}
template __global__ void first<2>(int*);

__global__ void skipped(int* p) {
  for (int i = 0; i < 8; ++i) {
    if (p[i] == 0) continue;
    if (i == 2) return;
    if (i > 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  }
}
