// check: --cuda 12.4 -- -cubin -arch=sm_80 -std=c++17
// No constructor runs for a __shared__ variable. An unused one gets only the info that they all do.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Cell { int n; __device__ Cell() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
struct Part { int n; __device__ Part() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
struct Row { Part parts[4]; };
__global__ void k(int* p) {
  __shared__ Cell cell;
  __shared__ Row rows[2];
  *p = cell.n + rows[1].parts[2].n;
}
