// check: --cuda 12.8 -- -cubin -arch=sm_80 -G
// With `-G`, a function stays though the call after a `return` goes.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

__device__ inline void late() { TOO_NEW; } //~ ptx-needs-newer-arch info
__global__ void kernel() {
  return;
  late();
}
