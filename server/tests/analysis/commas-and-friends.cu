// check: --cuda 12.9 -- -arch=sm_80
// Calls and qualifiers that are easy to overlook.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Row { __device__ Row& operator,(int) { TOO_NEW; return *this; } }; //~ ptx-needs-newer-arch warning
struct Unused { __device__ Unused& operator,(int) { TOO_NEW; return *this; } };
__global__ void fill(Row row, int* out) { row, 1; for (int i = 0, j = 0; i < 3; ++i, ++j) out[i] = j; }

struct Secret { int value; friend __device__ int reveal(Secret); };
int reveal(Secret secret) { TOO_NEW; return secret.value; } //~ ptx-needs-newer-arch warning
__global__ void show(int* out) { *out = reveal(Secret{*out}); }

struct Left {};
template <class T> __device__ int operator,(Left, T) { TOO_NEW; return 1; }
__global__ void built_in_comma(Left left) { left, void(); }
