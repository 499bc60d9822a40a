// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Thrust's algorithms give their functors, or the elements' own operators, the elements of the range.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
#include <thrust/binary_search.h>
#include <thrust/transform_reduce.h>
#include <thrust/iterator/zip_iterator.h>
#include <cub/cub.cuh>
#include <type_traits>

namespace case1 {
struct K {
  int v;
  __host__ __device__ bool operator<(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return v < o.v;
  }
};
struct C {
  __device__ bool operator()(K a, K b) {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return a.v > b.v;
  }
};
void h(thrust::device_vector<K>& v) { thrust::sort(v.begin(), v.end(), C()); }
}

namespace case2 {
struct K {
  int v;
  __host__ __device__ bool operator<(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return v < o.v;
  }
};
void h(K* p, int n) { thrust::sort(thrust::device, p, p + n); }
}

namespace case3 {
struct K {
  int v;
  __host__ __device__ bool operator<(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return v < o.v;
  }
};
void h(K* p, int n) {
  thrust::device_ptr<K> d(p);
  thrust::sort(d, d + n);
}
}

namespace case4 {
struct K {
  int v;
  __host__ __device__ bool operator>(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return v < o.v;
  }
  __host__ __device__ bool operator<(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return v < o.v;
  }
};
void h(K* p, int n) {
  auto d = thrust::device_pointer_cast(p);
  thrust::sort(d, d + n, thrust::greater<K>());
}
}

namespace case5 {
struct F {
  __device__ void operator()(int) { TOO_NEW; } //~ ptx-needs-newer-arch info
  __device__ void operator()(float) { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
void h(thrust::device_vector<float>& v) { thrust::for_each(v.begin(), v.end(), F()); }
}

namespace case6 {
struct F {
  template <class T>
  __host__ __device__ int operator()(T t) const {
    if (sizeof(T) == 4)
      TOO_NEW; //~ ptx-needs-newer-arch warning
    else
      TOO_NEW; //~ ptx-needs-newer-arch info
    return t;
  }
};
int h(int n) {
  auto i = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), F());
  return thrust::reduce(i, i + n);
}
}

namespace case7 {
struct F {
  __host__ __device__ void operator()(int t) const { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
void h(int n) { thrust::for_each(thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(n), F()); }
}

namespace case8 {
struct F {
  __host__ __device__ void operator()(int t) const { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
void h(int n) { thrust::for_each_n(thrust::cuda::par.on(0), thrust::make_counting_iterator(0), n, F()); }
}

namespace case9 {
struct K {
  __device__ void f() const { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
struct F {
  template <class T>
  __device__ void operator()(T t) {
    thrust::get<1>(t).f();
  }
};
struct U {
  template <class T>
  __device__ void operator()(T t) {
    K k = thrust::get<1>(t);
    k.f();
  }
};
void h(thrust::device_vector<int>& v, thrust::device_vector<K>& w) {
  thrust::for_each(thrust::make_zip_iterator(thrust::make_tuple(v.begin(), w.begin())),
                   thrust::make_zip_iterator(thrust::make_tuple(v.end(), w.end())), U());
}
}

namespace case10 {
struct F {
  __host__ __device__ int operator()(int t) const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return t;
  }
};
void h(thrust::device_vector<int>& v) {
  typedef thrust::device_vector<int>::iterator It;
  It a = v.begin(), b = v.end();
  thrust::transform(a, b, a, F());
}
}

namespace case11 {
struct F {
  __host__ __device__ int operator()() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
void h(thrust::device_vector<int>& v) { thrust::generate(std::begin(v), std::end(v), F()); }
}

namespace case12 {
struct K {
  int v;
  __host__ __device__ bool operator<(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return v < o.v;
  }
};
void h(thrust::device_vector<K>& v, thrust::device_vector<int>& o) {
  thrust::lower_bound(v.begin(), v.end(), v.begin(), v.end(), o.begin());
}
}

namespace case13 {
struct K {
  int v;
  __host__ __device__ bool operator==(const K& o) const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return v < o.v;
  }
};
void h(thrust::device_vector<K>& v, thrust::device_vector<int>& o) {
  thrust::reduce_by_key(v.begin(), v.end(), o.begin(), v.begin(), o.begin());
}
}
