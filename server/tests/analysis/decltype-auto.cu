// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// `decltype(auto)` gives a reference here, so no destructor runs.
struct Pool { __device__ ~Pool(); int used; __device__ Pool& self() { return *this; } };
__global__ void reset(Pool* pools) { decltype(auto) pool = pools->self(); pool.used = 0; }
