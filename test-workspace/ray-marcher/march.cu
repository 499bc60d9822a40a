// Squashes each depth into a shade, with an instruction that only Turing and later have.
__global__ void shade(float* depth) {
  float distance = depth[threadIdx.x];
  asm("tanh.approx.f32 %0, %0;" : "+f"(distance));
  depth[threadIdx.x] = distance;
}
