// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A member template that is defined anew for one instance of its class.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

enum class Device { Cpu, Gpu };
template <Device D> struct Ops {
  template <class T> static void fill(T* to, T value);
  template <class T> static void copy(T* to);
  template <class T> static void copy(const T* from, T* to);
  template <class T> static void add(T* to) {}
  template <class T> static void scale(T* to);
};
template <class T> __global__ void filling(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __global__ void copying(T*) { if (sizeof(T) == 8) TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __global__ void copying_from(T*) { TOO_NEW; }
template <class T> __global__ void adding(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __global__ void scaling(T*) { TOO_NEW; }

template <> template <class T> void Ops<Device::Gpu>::fill(T* to, T) { filling<<<1, 1>>>(to); }
template <> template <class U> void Ops<Device::Gpu>::copy(U* to) { copying<<<1, 1>>>(to); }
template <> template <class T> void Ops<Device::Gpu>::copy(const T*, T* to) { copying_from<<<1, 1>>>(to); }
template <> template <class T> void Ops<Device::Gpu>::add(T* to) { adding<<<1, 1>>>(to); }
template <> template <class T> void Ops<Device::Gpu>::scale(T* to) { scaling<<<1, 1>>>(to); }
template <> template <> void Ops<Device::Gpu>::scale(double*) {}

template void Ops<Device::Gpu>::fill(float*, float);
void run(double* to) {
  Ops<Device::Gpu>::copy(to);
  Ops<Device::Cpu>::copy(to, to);
  Ops<Device::Gpu>::add(to);
  Ops<Device::Gpu>::scale(to);
}
