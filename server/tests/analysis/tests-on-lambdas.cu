// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Overloads that are chosen by what a lambda takes and where it runs, and by a computed base class.
#include <type_traits>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class F> __device__ auto call(const F& f) -> decltype(f(0)) { TOO_NEW; f(1); } //~ ptx-needs-newer-arch warning
template <class F> __device__ auto call(const F& f) -> decltype(f(0, 0)) { TOO_NEW; f(1, 2); }
template <class F> __global__ void on_device(F f) { call(f); }
template <class F> __global__ void on_both(F) { TOO_NEW; }
template <class F> void each(F f) {
  if constexpr (__nv_is_extended_device_lambda_closure_type(F)) on_device<<<1, 1>>>(f);
  if constexpr (__nv_is_extended_host_device_lambda_closure_type(F)) on_both<<<1, 1>>>(f);
}
void run(int* p) { each([=] __device__(int i) { p[i] = 0; }); }

std::true_type accepts(const int*);
template <class T> struct IsAccepted : decltype(accepts((T*)0)) {};
template <class T> __global__ void accepted() { if constexpr (IsAccepted<T>::value) TOO_NEW; } //~ ptx-needs-newer-arch warning
template __global__ void accepted<int>();

// A reference to a closure is no closure.
template <class F> __device__ void forwarded(F&&) {
  if constexpr (__nv_is_extended_device_lambda_closure_type(F)) TOO_NEW; //~ ptx-needs-newer-arch info
}
template <class F> __global__ void forwards(F f) { forwarded(f); }
void forward() { forwards<<<1, 1>>>([] __device__() {}); }
