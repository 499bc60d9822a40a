// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 -rdc=true
// With -rdc, a function is kept unused unless any of its declarations is inline or static.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Queue {
  inline __device__ int size() const;
  __forceinline__ __device__ void clear();
  __device__ int front() const;
  static __device__ void reset();
  inline __device__ void push(int);
  __device__ void push(float);
};
__device__ int Queue::size() const { TOO_NEW; return 0; }
__device__ void Queue::clear() { TOO_NEW; }
__device__ int Queue::front() const { TOO_NEW; return 0; } //~ ptx-needs-newer-arch warning
__device__ void Queue::reset() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void Queue::push(int) { TOO_NEW; }
__device__ void Queue::push(float) { TOO_NEW; } //~ ptx-needs-newer-arch warning

static __device__ void hidden();
__device__ void hidden() { TOO_NEW; }
inline __device__ void helper();
__device__ void helper() { TOO_NEW; }
__device__ void exported();
__device__ void exported() { TOO_NEW; } //~ ptx-needs-newer-arch warning

namespace lib {
struct Message { class Out; };
class Message::Out {
 public:
  inline __device__ void set(int) const;
  __device__ void send() const;
  class Filter { inline __device__ Filter(int); };
};
__device__ void Message::Out::set(int) const { TOO_NEW; }
__device__ void Message::Out::send() const { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ Message::Out::Filter::Filter(int) { TOO_NEW; } //~ ptx-needs-newer-arch info
}
