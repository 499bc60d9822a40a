// flags: -cubin -arch=sm_80
__global__ void peek(unsigned* out) {
  __shared__ unsigned tile[32];
  unsigned address = __cvta_generic_to_shared(tile);
  // The space is named.
  asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(out[0]) : "r"(address));
  // Only the value has 32 bits.
  asm volatile("st.global.u32 [%0], %1;" ::"l"(out + 1), "r"(address));
  // The operand is an offset, and no register.
  asm volatile("ld.global.u32 %0, [%1 + %2];" : "=r"(out[2]) : "l"(out), "n"(16));
}
