// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A method that is defined outside its class belongs to the specialisation that it names.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

enum Space { Host, Device };
template <Space S, int N> struct Config {};
template <class C> struct Matrix { typedef int Row; };
template <class C> struct Solver;
template <int N> struct Solver<Config<Host, N>> { typedef Matrix<Config<Host, N>> OnHost; void solve(OnHost&, int&); };
template <int N> struct Solver<Config<Device, N>> { typedef Matrix<Config<Device, N>> OnDevice; void solve(OnDevice&, typename OnDevice::Row&); };
template <int N> __global__ void for_host() { TOO_NEW; }
template <int N> __global__ void for_device() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> void Solver<Config<Host, N>>::solve(OnHost&, int&) { for_host<N><<<1, 1>>>(); }
template <int M> void Solver<Config<Device, M>>::solve(OnDevice&, typename OnDevice::Row&) { for_device<M><<<1, 1>>>(); }
template struct Solver<Config<Device, 1>>;

template <class T> struct Reader;
template <class T> struct Reader<T*> { __device__ void read(); };
template <class T> struct Reader<T**> { __device__ void read(); };
template <class T> __device__ void Reader<T*>::read() { TOO_NEW; }
template <class T> __device__ void Reader<T**>::read() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void k(Reader<int**> reader) { reader.read(); }

template <class T> struct Outer { template <int N> struct Inner { __device__ void run(); }; };
template <class U> template <int M> __device__ void Outer<U>::Inner<M>::run() { if (sizeof(U) == M) TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void nested(Outer<double>::Inner<8> inner) { inner.run(); }

// These specialisations name nothing but their own parameters.
template <class... T> struct Columns;
template <class T> struct Columns<T> { __device__ void read(); };
template <class T, class U, class... Rest> struct Columns<T, U, Rest...> { __device__ void read(); };
template <class T> __device__ void Columns<T>::read() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T, class U, class... Rest> __device__ void Columns<T, U, Rest...>::read() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void read_columns(Columns<int> one, Columns<int, char, long> three) { one.read(); three.read(); }
