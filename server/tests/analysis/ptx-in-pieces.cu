// check: --cuda 12.8 -- -cubin -arch=sm_80
// ptxas reads neighbouring asm statements as one text, so the next one may finish a statement.
__global__ void name_follows() { asm volatile(".reg .b32"); asm volatile(" tmp;"); }
__global__ void type_follows() { asm volatile(".reg"); asm volatile(".b32 tmp;"); }
__global__ void another_follows() {
  asm volatile(".reg .b32 tmp"); //~ asm-missing-semicolon warning
  asm volatile("mov.b32 tmp, 1;");
}
__global__ void plain_opcode_follows(int x) {
  asm volatile("mov.u32 %0, 1" : "=r"(x)); //~ asm-missing-semicolon warning
  asm volatile("ret;");
}
__global__ void pragma(int* p) { asm volatile(".pragma \"nounroll\""); *p = 1; } //~ asm-missing-semicolon warning
__global__ void no_operand_follows() {
  asm volatile("membar.gl"); //~ asm-missing-semicolon warning
  asm volatile("{ .reg .pred p; }");
  asm volatile("membar.gl"); //~ asm-missing-semicolon warning
  asm volatile("AGAIN:");
  asm volatile("membar.gl"); //~ asm-missing-semicolon warning
  asm volatile("exit;");
}
