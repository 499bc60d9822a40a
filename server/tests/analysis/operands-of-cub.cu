// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// What CUB and cooperative groups call, and the types that they give back.
#define TOO_NEW asm volatile("griddepcontrol.wait;")
#define BOTH __host__ __device__

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <thrust/functional.h>

namespace cg = cooperative_groups;
struct Keep { template <class T> BOTH bool operator()(const T& item) const { return item.get(); } };
struct Less { template <class T> BOTH bool operator()(const T& a, const T&) const { return a.get(); } };
struct Pick { template <class T> BOTH T operator()(const T& a, const T& b) const { return a.get() ? a : b; } };

struct Reduced { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, Reduced* p, int* n) { cub::DeviceReduce::Reduce(scratch, bytes, p, p, 9, Pick{}, Reduced{}); }
struct ByKey { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, ByKey* p, int* n) { cub::DeviceReduce::ReduceByKey(scratch, bytes, n, n, p, p, n, Pick{}, 9); }
struct Scanned { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, Scanned* p, int* n) { cub::DeviceScan::InclusiveScan(scratch, bytes, p, p, Pick{}, 9); }
struct Selected { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, Selected* p, int* n) { cub::DeviceSelect::If(scratch, bytes, p, p, n, 9, Keep{}); }
struct Sorted { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, Sorted* p, int* n) { cub::DeviceMergeSort::SortKeys(scratch, bytes, p, 9, Less{}); }
struct Summed { int v; };
BOTH Summed operator+(Summed a, Summed b) { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, Summed* p, int* n) { cub::DeviceReduce::Sum(scratch, bytes, p, p, 9); }
struct Distinct { int v; };
BOTH bool operator==(Distinct a, Distinct b) { TOO_NEW; return a.v == b.v; } //~ ptx-needs-newer-arch warning
void run(void* scratch, size_t bytes, Distinct* p, int* n) { cub::DeviceSelect::Unique(scratch, bytes, p, p, n, 9); }

struct Prefixed { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Merged { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct OfWarp { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Plus { int v; };
BOTH Plus operator+(Plus a, Plus b) { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
__global__ void in_a_block(Prefixed* prefixed, Merged* merged, OfWarp* of_warp, Plus* plus) {
  using Scan = cub::BlockScan<Prefixed, 128>;
  using Sort = cub::BlockMergeSort<Merged, 128, 2>;
  __shared__ Scan::TempStorage for_scan;
  __shared__ Sort::TempStorage for_sort;
  Scan(for_scan).InclusiveScan(prefixed[0], prefixed[1], Pick{}, prefixed[2]);
  Merged keys[2] = {merged[0], merged[1]};
  Sort(for_sort).Sort(keys, Less{});
  *merged = keys[0];
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  *of_warp = cg::reduce(warp, *of_warp, Pick{});
  *plus = cg::reduce(warp, *plus, cg::plus<Plus>());
}

template <class T> __device__ int get(T item) { return item.get(); }
struct Result { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Paired { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Shuffled { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Current { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
template <class T> __global__ void gives_back(Result* result, cub::KeyValuePair<int, Paired> pair, Shuffled shuffled, T* current) {
  using Reduce = cub::BlockReduce<Result, 128>;
  __shared__ Reduce::TempStorage storage;
  result->v = get(Reduce(storage).Reduce(*result, [](Result a, Result) { return a; }));
  result->v += get(pair.value) + get(cub::ShuffleIndex<32>(shuffled, 0, ~0u)) + get(*current);
}
void launch(cub::DoubleBuffer<Current>& buffer) { gives_back<<<1, 128>>>(nullptr, {}, {}, buffer.Current()); }

struct Ranked { int v; BOTH bool operator<(const Ranked& other) const { TOO_NEW; return v < other.v; } }; //~ ptx-needs-newer-arch warning
__global__ void largest(Ranked* p) {
  using Reduce = cub::BlockReduce<Ranked, 64>;
  __shared__ Reduce::TempStorage storage;
  *p = Reduce(storage).Reduce(p[threadIdx.x], thrust::maximum<Ranked>());
}
