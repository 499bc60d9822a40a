// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// What does not parse gives no gap in a branch that is off.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Grid {
#ifdef ONLY_FOR_DOCS
  Grid<T, ...> view();
#endif
#ifdef USER_HOOK
  Grid() { USER_HOOK }
#endif
};
__global__ void k(Grid<int>) { TOO_NEW; } //~ ptx-needs-newer-arch warning
