// flags: -cubin -arch=sm_80
// cuda: 12.8
__global__ void is_set(unsigned* flags) {
  unsigned result;
  asm("{\n .reg .pred p\n setp.ne.u32 p, %1, 0;\n selp.u32 %0, 1, 0, p;\n}"  //~ here
      : "=r"(result)
      : "r"(*flags));
  *flags = result;
}
