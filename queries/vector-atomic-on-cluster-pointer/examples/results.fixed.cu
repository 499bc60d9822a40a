// flags: -cubin -arch=sm_90
#include <cooperative_groups.h>

// host: 2 * 128 * 3
extern "C" __global__ void __cluster_dims__(2, 1, 1) sum(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  __shared__ float2 total;
  auto cluster = cooperative_groups::this_cluster();
  total = make_float2(0, 0);
  cluster.sync();
  float2* leader = cluster.map_shared_rank(&total, 0);
  { const auto addend = make_float2(1, 2); atomicAdd(&leader->x, addend.x); atomicAdd(&leader->y, addend.y); }  //~ here
  cluster.sync();
  out[i] = leader->x + leader->y;
  cluster.sync();
}
