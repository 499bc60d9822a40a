//! Small sources, each of which trips one rule.

pub const ASM_RULE: &str = "asm-named-operand";
pub const GOTO_RULE: &str = "shared-goto-label";

pub const MODERN: &str = "cuda = \"12.8\"\nflags = [\"-arch=sm_80\", \"-std=c++20\"]\n";
pub const DEBUG_6_0: &str = "cuda = \"6.0\"\nflags = [\"-dc\", \"-G\", \"-arch=sm_35\"]\n";

pub const ASM: &str = r#"__device__ unsigned lane() {
  unsigned id;
  asm("mov.u32 %[id], %%laneid;" : [id] "=r"(id));
  return id;
}
__global__ void lanes(unsigned* out) { out[threadIdx.x] = lane(); }
"#;

pub const GOTOS: &str = "__global__ void settle(float* d, int skip) {
  if (skip) goto again;
  d[0] += 1.f;
again:
  d[0] *= .5f;
  if (d[0] > 4.f) goto again;
  if (d[0] > d[1]) goto again;
}
";

/// Hoisting the call computes it even when `&&` would not.
pub const POWF: &str = "__global__ void gate(float* d, int n) {
  if (n > 0 && powf(d[n], 2.f)) d[0] = 1.f;
}
";

pub const WIDE_PROTOTYPE: &str =
    "__global__ void wide(int* a, int b, int c, int d, int e, int f, int g, int h);\n";

pub const WIDE_KERNEL: &str = r#"#include "wide.cuh"
__global__ void wide(int* a, int b, int c, int d, int e, int f, int g, int h) {
  a[0] = b + c + d + e + f + g + h;
}
void run(int* a) { wide<<<1, 1>>>(a, 1, 2, 3, 4, 5, 6, 7); }
"#;
