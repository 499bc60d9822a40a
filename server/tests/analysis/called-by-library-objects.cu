// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A library's object may call the functor that it holds, and the initialisers and operators of its elements.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda/barrier>
#include <cuda/std/array>
#include <cuda/std/functional>

struct Done {
  __device__ void operator()() const noexcept { TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void wait(cuda::barrier<cuda::thread_scope_block, Done>* barrier) { barrier->arrive_and_wait(); }

__device__ inline int first_ticket() { TOO_NEW; return 1; } //~ ptx-needs-newer-arch info
struct Ticket {
  int number = first_ticket();
};
struct Key {
  int x;
  __device__ bool operator<(Key) const { TOO_NEW; return true; } //~ ptx-needs-newer-arch info
};
__global__ void queue(int* out, Key key) {
  cuda::std::array<Ticket, 2> tickets;
  *out = tickets[*out].number + cuda::std::less<>{}(key, key);
}
