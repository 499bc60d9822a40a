// flags: -cubin -arch=sm_90
// host: y
extern "C" __global__ void store(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  __shared__ __align__(16) int stored[128][4];
  __int128 a = (long long)y << 32 | unsigned(x);
  __int128 b = a + 1;
  asm volatile("st.v2.f64 [%0], {%1, %2};" ::"l"(stored[i]), "q"(a), "q"(b) : "memory");  //~ here
  out[i] = stored[i][1];
}
