// check: --cuda 12.8 -- -cubin -arch=sm_60 -std=c++17
// A cudaPitchedPtr has 32 bytes.
struct Volumes { cudaPitchedPtr levels[200]; };
__global__ void blend(Volumes volumes) {} //~ kernel-parameter-overflow error
