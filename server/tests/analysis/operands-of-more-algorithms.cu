// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// What Thrust's algorithms and vectors call, and with which types.
#define TOO_NEW asm volatile("griddepcontrol.wait;")
#define BOTH __host__ __device__

#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>

struct Get { template <class T> BOTH int operator()(const T& item) const { return item.get(); } };
struct Summed { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Summed* p, int* out) { thrust::transform_reduce(thrust::device, p, p + 9, Get{}, 0, thrust::plus<int>()); }
struct Counted { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Counted* p, int* out) { thrust::count_if(thrust::device, p, p + 9, Get{}); }
struct Sought { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Sought* p, int* out) { thrust::find_if_not(thrust::device, p, p + 9, Get{}); }
struct Parted { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Parted* p, int* out) { thrust::stable_partition(thrust::device, p, p + 9, Get{}); }
struct Replaced { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Replaced* p, int* out) { thrust::replace_if(thrust::device, p, p + 9, Get{}, Replaced{}); }
struct Scanned { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Scanned* p, int* out) { thrust::transform_inclusive_scan(thrust::device, p, p + 9, out, Get{}, thrust::plus<int>()); }
struct Offset { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Offset* p, int* out) { thrust::transform_exclusive_scan(thrust::device, p, p + 9, out, Get{}, 0, thrust::plus<int>()); }
struct Stencil { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Stencil* p, int* out) { thrust::copy_if(thrust::device, out, out + 9, p, out, Get{}); }
struct Mask { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void run(Mask* p, int* out) { thrust::remove_if(thrust::device, out, out + 9, p, Get{}); }

struct Sorted { int v; };
BOTH bool operator<(Sorted a, Sorted b) { TOO_NEW; return a.v < b.v; } //~ ptx-needs-newer-arch warning
void run(Sorted* p, int* keys) { thrust::is_sorted(thrust::device, p, p + 9); }
struct Bounded { int v; };
BOTH bool operator<(Bounded a, Bounded b) { TOO_NEW; return a.v < b.v; } //~ ptx-needs-newer-arch warning
void run(Bounded* p, int* keys) { thrust::lower_bound(thrust::device, p, p + 9, Bounded{}); }
struct United { int v; };
BOTH bool operator<(United a, United b) { TOO_NEW; return a.v < b.v; } //~ ptx-needs-newer-arch warning
void run(United* p, int* keys) { thrust::set_union(thrust::device, p, p + 9, p, p + 9, p); }
struct Distinct { int v; };
BOTH bool operator==(Distinct a, Distinct b) { TOO_NEW; return a.v == b.v; } //~ ptx-needs-newer-arch warning
void run(Distinct* p, int* keys) { thrust::unique_copy(thrust::device, p, p + 9, p); }
struct Found { int v; };
BOTH bool operator==(Found a, Found b) { TOO_NEW; return a.v == b.v; } //~ ptx-needs-newer-arch warning
void run(Found* p, int* keys) { thrust::find(thrust::device, p, p + 9, Found{}); }
struct Removed { int v; };
BOTH bool operator==(Removed a, Removed b) { TOO_NEW; return a.v == b.v; } //~ ptx-needs-newer-arch warning
void run(Removed* p, int* keys) { thrust::remove(thrust::device, p, p + 9, Removed{}); }
struct Compared { int v; };
BOTH bool operator==(Compared a, Compared b) { TOO_NEW; return a.v == b.v; } //~ ptx-needs-newer-arch warning
void run(Compared* p, int* keys) { thrust::equal(thrust::device, p, p + 9, p); }
struct Segment { int v; };
BOTH bool operator==(Segment a, Segment b) { TOO_NEW; return a.v == b.v; } //~ ptx-needs-newer-arch warning
void run(Segment* p, int* keys) { thrust::inclusive_scan_by_key(thrust::device, p, p + 9, keys, keys); }
struct Running { int v; };
BOTH Running operator+(Running a, Running b) { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
void run(Running* p, int* keys) { thrust::inclusive_scan_by_key(thrust::device, keys, keys + 9, p, p); }
struct Total { int v; };
BOTH Total operator+(Total a, Total b) { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
void run(Total* p, int* keys) { thrust::reduce_by_key(thrust::device, keys, keys + 9, p, keys, p); }
struct Step { int v; };
BOTH Step operator-(Step a, Step b) { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
void run(Step* p, int* keys) { thrust::adjacent_difference(thrust::device, p, p + 9, p); }
struct Added { int v; };
BOTH Added operator+(Added a, Added b) { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
void run(Added* p, int* keys) { thrust::transform(thrust::device, p, p + 9, p, p, thrust::plus<>{}); }

struct Backwards { BOTH void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Halve { BOTH int operator()(int x) const { TOO_NEW; return x / 2; } }; //~ ptx-needs-newer-arch warning
struct Grown { int v; BOTH Grown() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Copied { int v; Copied() = default; BOTH Copied(const Copied&) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
void fill(thrust::device_vector<int>& numbers, thrust::device_vector<Grown>& grown, const Copied& copied) {
  thrust::for_each(numbers.rbegin(), numbers.rend(), Backwards{});
  auto halves = thrust::make_transform_iterator(numbers.begin(), Halve{});
  thrust::device_vector<int> result(halves, halves + 9);
  grown.resize(9);
  thrust::device_vector<Copied> copies(9, copied);
}

struct Flat { float a; };
struct Deep { float a, b; };
struct Flatten { BOTH Flat operator()(int i) const { return {1.f * i}; } };
struct Merge {
  BOTH Flat operator()(const Flat& x, const Flat&) const { TOO_NEW; return x; } //~ ptx-needs-newer-arch warning
  BOTH Deep operator()(const Deep& x, const Deep&) const { return x; }
};
Flat total(int* p) { return thrust::transform_reduce(thrust::device, p, p + 9, Flatten{}, Flat(), Merge{}); }
