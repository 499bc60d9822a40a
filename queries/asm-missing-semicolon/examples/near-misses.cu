// flags: -cubin
// Nothing calls it.
inline __device__ void fence() { asm volatile("membar.gl"); }

__global__ void lanes(unsigned* out) {
  // No instruction at all.
  asm volatile("" ::: "memory");
  asm volatile("// a mark for the reader of mov.u32");
  // A block that spans statements, and a label.
  asm volatile("{ .reg .pred done;");
  asm volatile("again:");
  asm volatile("setp.eq.u32 done, %0, 0; @done add.u32 %0, %0, 1; }" : "+r"(out[0]));
  // One instruction on several lines.
  asm("mad.lo.u32 %0,\n %0,\n %0, %0\n; // the square" : "+r"(out[1]));
}
