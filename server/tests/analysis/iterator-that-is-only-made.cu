// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// Making one of Thrust's iterators does not run its functor, so the way there is uncertain.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Hash { __host__ __device__ int operator()(int i) const { TOO_NEW; return i; } }; //~ ptx-needs-newer-arch info
typedef thrust::counting_iterator<int> Counter;
typedef thrust::transform_iterator<Hash, Counter> Hashes;
inline Hashes by_alias() { return Hashes(Counter(0), Hash()); }
inline Hashes by_name() { return thrust::transform_iterator<Hash, Counter>(Counter(0), Hash()); }
