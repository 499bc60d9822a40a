// flags: -cubin -arch=sm_80
__global__ void mix(unsigned* words, unsigned long long* wide, unsigned short* halves) {
  // The halves of a value.
  asm("mov.b64 {%0, %1}, %2;" : "=r"(words[0]), "=r"(words[1]) : "l"(wide[0]));
  asm("mov.b32 %0, {%1, %2};" : "=r"(words[2]) : "h"(halves[0]), "h"(halves[1]));
  // These mix widths.
  asm("mul.wide.u32 %0, %1, %1;" : "=l"(wide[1]) : "r"(words[3]));
  asm("shl.b64 %0, %0, %1;" : "+l"(wide[2]) : "r"(words[4]));
  // A wider register for a load.
  asm("ld.global.u32 %0, [%1];" : "=l"(wide[3]) : "l"(words));
  // Two halves in one register.
  asm("add.f16x2 %0, %0, %0;" : "+r"(words[5]));
  // A constant has no register.
  asm("add.u64 %0, %0, %1;" : "+l"(wide[4]) : "n"(1));
}
