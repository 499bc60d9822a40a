// flags: -c -arch=sm_100
// crashes: 13.5
#include <cooperative_groups.h>

template <class T>
struct Total {
  T* leader;
  __device__ void add(T value) const {
    atomicAdd(leader, value);  //~ here
  }
};

template <class T>
__global__ void sum_in_cluster(const T* in) {
  __shared__ T total;
  auto cluster = cooperative_groups::this_cluster();
  Total<T> sum{cluster.map_shared_rank(&total, 0)};
  sum.add(in[threadIdx.x]);
  cluster.sync();
}

void sum_all(const float* singles, const float2* pairs) {
  sum_in_cluster<<<2, 32>>>(singles);
  sum_in_cluster<<<2, 32>>>(pairs);
}
