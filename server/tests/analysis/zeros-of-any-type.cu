// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// An initialiser of zeros is fast, however they are written.
constexpr float kZero = 0.0f, kOne = 1.0f;
template <class T> __global__ void zeros(T* io, int i) {
  T a[40000] = {T(0)}, b[40000] = {static_cast<T>(0.0)}, c[40000] = {kZero}, d[40000] = {((T)0.0)};
  char text[40000] = {'\0'};
  text[i] = a[i] = b[i] = c[i] = d[i] = 1;
  int at = io[1];
  *io = a[at] + b[at] + c[at] + d[at] + text[at];
}
template __global__ void zeros<float>(float*, int);
__global__ void one(float* io, int i) {
  float a[40000] = {float(kOne)}; //~ large-local-array-partial-initializer warning
  a[i] = 2;
  *io = a[int(io[1])];
}
