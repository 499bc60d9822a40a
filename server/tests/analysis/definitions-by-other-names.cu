// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Methods whose definitions name their class by a member alias, or without its arguments.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct CounterView { __device__ void add(int n); };
struct Counter { typedef CounterView View; };
__device__ inline void Counter::View::add(int n) { TOO_NEW; } //~ ptx-needs-newer-arch warning

template <class T> struct Queue {};
template <int N> struct Job { __device__ void run(const Queue<Job>& queue); };
template <int N> __device__ void Job<N>::run(const Queue<Job>& queue) { TOO_NEW; } //~ ptx-needs-newer-arch warning

__global__ void k(CounterView view, Job<2> job, Queue<Job<2>> queue) {
  view.add(1);
  job.run(queue);
}

template <class T> struct Proxy { __device__ operator T() const; };
template <class T> __inline__ __device__ Proxy<T>::operator T() const { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__global__ void converted(Proxy<int> proxy, int* out) { *out = proxy; }
