// flags: -cubin -arch=sm_80
template <class T> __device__ void stage(T* to, const T* from) {
  unsigned address = __cvta_generic_to_shared(to);
  // Each size takes the branch that suits it.
  if (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(sizeof(T)));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(sizeof(T)));
  }
}

__global__ void load(const float2* pairs, const float4* quads) {
  __shared__ float4 tile[2];
  stage((float2*)tile, pairs);
  stage(tile + 1, quads);
  // The last operand is how much is read, and not the size of the copy.
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, 8;" ::"r"(0), "l"(quads));
  // The last barrier.
  asm volatile("bar.sync 15, 64;");
  // A mask of lanes.
  asm volatile("bar.warp.sync 0xffff;");
}
