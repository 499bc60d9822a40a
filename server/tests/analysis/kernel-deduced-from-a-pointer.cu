// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The type of the pointer that a kernel is passed as gives its template arguments.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Cell { int v; __device__ void clear() { TOO_NEW; v = 0; } }; //~ ptx-needs-newer-arch info
template <class T> __global__ void clear_all(T* cells) { cells->clear(); }
template <class... A> void launch(void (*kernel)(A...), A... arguments) { kernel<<<1, 1>>>(arguments...); }
void run(Cell* cells) { launch(clear_all, cells); }
