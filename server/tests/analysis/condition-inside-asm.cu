// check: --cuda 12.9
// With no architecture known, an instruction under `#if` is taken to suit it, even amid an asm.
__global__ void guarded(int* p) {
  asm volatile("{\n"
#if __CUDA_ARCH__ >= 900
               "griddepcontrol.wait;\n"
#endif
               "}");
}

__global__ void unguarded(int* p) {
  asm volatile("griddepcontrol.wait;\n" //~ ptx-needs-newer-arch info
#if __CUDA_ARCH__ >= 700
               "membar.gl;\n"
#endif
  );
}
