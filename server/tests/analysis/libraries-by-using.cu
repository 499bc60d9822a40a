// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Thrust and CUB, where a `using` spares their names the qualifier.
#define TOO_NEW asm volatile("griddepcontrol.wait;")
#define BOTH __host__ __device__

#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

struct Visit { BOTH void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Count { BOTH void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Key { int id; };
BOTH bool operator<(Key a, Key b) { TOO_NEW; return a.id < b.id; } //~ ptx-needs-newer-arch warning
namespace by_directive {
using namespace thrust;
void run(int* p, int n) {
  for_each(device, p, p + n, Visit{});
  for_each(counting_iterator<int>(0), counting_iterator<int>(n), Count{});
  device_vector<Key> keys(n);
  sort(keys.begin(), keys.end());
}
}

struct Named { BOTH void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
void by_declaration(int* p, int n) {
  using thrust::device;
  using thrust::for_each;
  for_each(device, p, p + n, Named{});
}

struct Least { BOTH int operator()(int a, int) const { TOO_NEW; return a; } }; //~ ptx-needs-newer-arch warning
using namespace cub;
void reduce_all(void* scratch, size_t bytes, int* p, int n) {
  DeviceReduce::Reduce(scratch, bytes, p, p, n, Least{}, 0);
}
