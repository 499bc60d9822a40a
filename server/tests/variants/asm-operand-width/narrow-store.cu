// flags: -cubin -arch=sm_80
// cuda: 12.4
__global__ void publish(long long* flag, int value) {
  asm volatile("st.release.gpu.global.b64 [%0], %1;" ::"l"(flag), "r"(value) : "memory"); //~ here
}
