// flags: -c -arch=sm_90
// crashes: 13.5
#define FETCH(to, from, policy)                                            \
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" \
               ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "l"(policy))
#define FETCH_PLAIN(to, from) FETCH(to, from, 0ull)

__global__ void prefetch(const int4* in, int4* out) {
  __shared__ int4 staged[32];
  int lane = threadIdx.x % 32;
  FETCH_PLAIN(&staged[lane], in + lane);  //~ here
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[threadIdx.x] = staged[31 - lane];
}
