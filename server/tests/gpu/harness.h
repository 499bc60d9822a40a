// Gives a program fixed inputs and prints the hash of its outputs. See docs/accuracy.md.
#pragma once
#include <stdio.h>
#include <stdlib.h>

const int kBlocks = 2, kThreads = 128, kOutputs = kBlocks * kThreads, kInputs = 1024;

// Fills kOutputs words from kInputs words. They are in device memory, or with -DREFERENCE in host memory.
void run(const unsigned* in, unsigned* out);

// Depends on the order of its arguments, so that a fix which swaps or drops a value changes the hash.
__host__ __device__ inline unsigned mix(unsigned state, unsigned value) {
  return (state ^ (state >> 15)) * 2654435761u + value;
}

__device__ inline int thread_id() { return blockIdx.x * kThreads + threadIdx.x; }

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorName(status));
  exit(1);
}

int main() {
  static unsigned in[kInputs], out[kOutputs];
  for (int i = 0; i < kInputs; ++i) in[i] = mix(mix(i, 17), 29);
#ifdef REFERENCE
  run(in, out);
#else
  unsigned *device_in, *device_out;
  check(cudaMalloc(&device_in, sizeof in));
  check(cudaMalloc(&device_out, sizeof out));
  check(cudaMemcpy(device_in, in, sizeof in, cudaMemcpyHostToDevice));
  check(cudaMemset(device_out, 0, sizeof out));
  run(device_in, device_out);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost));
#endif
  unsigned long long hash = 0;
  int changes = 0;
  for (int i = 0; i < kOutputs; ++i) {
    hash = (hash ^ out[i]) * 0x9e3779b97f4a7c15ull + 1;
    changes += i > 0 && out[i] != out[i - 1];
  }
  // Two kernels that do nothing would match.
  if (changes < kOutputs / 2) {
    fprintf(stderr, "most outputs are equal\n");
    return 1;
  }
  printf("%016llx\n", hash);
}
