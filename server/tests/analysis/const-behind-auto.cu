// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// What a pointer points to picks the overload, however its type is written.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int> struct Header {
  __device__ void size() { TOO_NEW; }
  __device__ void size() const { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ void clear() { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ void clear() const { TOO_NEW; }
};
typedef const Header<1>* Input;
__global__ void k(void* bytes, Input named) {
  auto read = (const Header<1>*)bytes;
  read->size();
  read[1].size();
  named->size();
  const auto written = (Header<1>*)bytes;
  written->clear();
}
