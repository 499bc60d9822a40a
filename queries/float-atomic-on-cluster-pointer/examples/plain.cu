// flags: -cubin -arch=sm_90
#include <cooperative_groups.h>

// host: 2 * 128
extern "C" __global__ void __cluster_dims__(2, 1, 1) sum(const int* in, int* out) {
  int i = threadIdx.x;
  __shared__ float total;
  auto cluster = cooperative_groups::this_cluster();
  total = 0;
  cluster.sync();
  float* leader = cluster.map_shared_rank(&total, 0);
  atomicAdd(leader, 1);  //~ here
  cluster.sync();
  out[i] = *leader;
  cluster.sync();
}
