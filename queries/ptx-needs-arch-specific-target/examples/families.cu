// flags: -fatbin -gencode arch=compute_90,code=sm_90 -gencode arch=compute_100f,code=sm_100f
__global__ void peak(float* v) {
  asm volatile("redux.sync.max.f32 %0, %0, 0xffffffff;" : "+f"(v[threadIdx.x])); //~ here
}
