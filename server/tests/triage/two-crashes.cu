// flags: -c -arch=sm_90
// crashes: 13.5
__global__ void store_halves(double* out, __int128 a, __int128 b) {
  out += 2 * threadIdx.x;
  asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(out), "q"(a), "q"(b) : "memory");  //~ here
}
// ---
__global__ void reverse_bits(unsigned* words) {
  unsigned word = words[threadIdx.x];
  asm("brev.b32 %[to], %[from];" : [to] "=r"(word) : [from] "r"(word));  //~ here
  words[threadIdx.x] = word;
}
