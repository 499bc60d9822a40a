// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 -rdc=true
// The device gets a template's constructor and destructor that only the host uses, unless they are inline.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Job {
  __host__ __device__ Job(int);
  __host__ __device__ ~Job();
  __host__ __device__ void run();
};
template <class T> __host__ __device__ Job<T>::Job(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __host__ __device__ Job<T>::~Job() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __host__ __device__ void Job<T>::run() { TOO_NEW; }
void start() { Job<int> job(0); job.run(); }

template <class T> struct Private { __host__ __device__ Private(); };
template <class T> __host__ __device__ Private<T>::Private() { TOO_NEW; } //~ ptx-needs-newer-arch info
namespace { struct Unnamed {}; }
void start_private() { Private<Unnamed> object; }
