// flags: -cubin
__global__ void lanes(unsigned* out) {
  asm("mov.u32 %0, %%laneid" : "=r"(out[0])); //~ here
  asm("add.cc.u32 %0, %0, 1;\n" //~ here
      "addc.cc.u32 %1, %1, %0\n"
      "addc.u32 %2, %2, 0;" : "+r"(out[1]), "+r"(out[2]), "+r"(out[3]));
}

__global__ void lines(unsigned* out) {
  asm("mov.u32 %0, %%laneid\n\t" //~ here
      "add.u32 %0, %0, 1\n\t"
      "membar.gl\n\t"
      "shl.b32 %0, %0, 2" : "=r"(out[0]));
}
