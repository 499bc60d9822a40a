#include <cooperative_groups.h>

constexpr int TILE = 256;

// Each body is pulled by the masses of its own block, or in a large system by those of the cluster's first.
__global__ void __cluster_dims__(2, 1, 1) pull(float* forces, const float* masses, int bodies) {
  __shared__ float tile[TILE];
  auto cluster = cooperative_groups::this_cluster();
  tile[threadIdx.x] = masses[blockIdx.x * TILE + threadIdx.x];
  float* source = tile;
  if (bodies > TILE) {
    source = cluster.map_shared_rank(tile, 0);
    cluster.sync();
  }
  forces[blockIdx.x * TILE + threadIdx.x] += source[threadIdx.x];
}
