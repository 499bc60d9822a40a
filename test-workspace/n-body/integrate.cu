__global__ void advance(float* velocities, const float* forces, float step) {
  const int body = blockIdx.x * blockDim.x + threadIdx.x;
  velocities[body] += step * forces[body];
}
